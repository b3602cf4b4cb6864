module
public meta import Lean.Meta.Eqns
public meta import Lean.Meta.Offset
public meta import Wilf.Reify.Spelling

/-!
Reads an elaborated goal into a `Goal`.

Whatever is not arithmetic, a binomial, a factorial or a sum becomes a sequence: a function of
natural numbers with the rules that its lemmas or its definition give. So does a product, and a sum
whose summand and start hold no integer variable and no other such sum.
-/

public meta section

namespace Wilf.Reify
open Lean Meta

namespace Reader

mutual

/-- `fuel` bounds how deep definitions are unfolded. -/
partial def term (fuel : Nat) (e : Expr) : Reader Term := withIncRecDepth <| inScope do
  let e := e.consumeMData.headBeta
  let domain ← domainOf (← inferType e)
  let node (op : Op) (args : Array Expr) : Reader Term :=
    return ⟨op, e, domain, ← args.mapM (term fuel)⟩
  let unknown : Reader Term := do node (.unknown ((← ppExpr e).pretty 1000)) #[]
  let numbers (type : Expr) (op : Op) (a b : Expr) : Reader Term := do
    if [.nat, .int, .field].contains (← domainOf type) then node op #[a, b] else unknown
  if domain == .other then return ← unknown
  if let some v := (← get).variables.find? (·.source == e) then return ofVariable v
  if let some n := e.rawNatLit? then return ← node (.num n) #[]
  if e.isArrow && domain == .prop then return ← node .imp #[e.bindingDomain!, e.bindingBody!]
  if fieldCasts.any e.isAppOf then return ← node .cast #[e.appArg!]
  if let some fold ← fold? e then
    if fold.lemma.all (← MonadReader.read).contains then
      fold.lemma.forM use
      return ← ofFold fuel e domain fold
  if let some proof ← respell? e then
    return ← node (.rewrite proof) #[(← instantiateMVars (← inferType proof)).appArg!]
  if let some { lemma, value, proof } ← spelling? e domain then
    if (← MonadReader.read).contains lemma then
      use lemma
      return ← node (.rewrite (← proof.elim pure fun tactics => do owe (← mkEq e value) tactics)) #[value]
    if lemma == spanLemma && !(← integersIn e.appFn!).isEmpty then modify ({ · with wantsSpans := true })
  let uniform (a b : Expr) (op : Op) (x y : Expr) : Reader Term :=
    if a == b then node op #[x, y] else application fuel e domain
  match_expr e with
  | OfNat.ofNat _ n _ => match n.rawNatLit? <|> n.nat? with
    | some n => node (.num n) #[]
    | none => unknown
  | OfScientific.ofScientific type _ mantissa negative exponent =>
    let (some m, some n) := (mantissa.rawNatLit? <|> mantissa.nat?, exponent.rawNatLit? <|> exponent.nat?) | unknown
    if domain != .field || n > 100 then return ← unknown
    let value ← if negative.isConstOf ``true then mkAppM ``HDiv.hDiv #[← mkNumeral type m, ← mkNumeral type (10 ^ n)]
      else mkNumeral type (m * 10 ^ n)
    node (.rewrite (← owe (← mkEq e value) "grind only")) #[value]
  | Nat.zero => node (.num 0) #[]
  | Nat.succ a => node .add #[a, mkNatLit 1]
  | Nat.pred a => node .monus #[a, mkNatLit 1]
  | HAdd.hAdd s t _ _ a b => uniform s t .add a b
  | HMul.hMul s t _ _ a b => uniform s t .mul a b
  | HSub.hSub s t _ _ a b => uniform s t (if domain == .nat then .monus else .sub) a b
  | HDiv.hDiv s t _ _ a b => uniform s t (if domain == .field then .div else .quot) a b
  | HMod.hMod s t _ _ a b => if domain == .field then unknown else uniform s t .mod a b
  | HPow.hPow _ t _ _ a b =>
    if [.nat, .int].contains (← domainOf t) then return ← node .pow #[a, b]
    let some z := integer? (← term fuel b) | application fuel e domain
    let power ← mkAppM ``HPow.hPow #[a, z]
    node (.rewrite (← owe (← mkEq e power) samePower)) #[power]
  | Neg.neg _ _ a => node .neg #[a]
  | Inv.inv _ _ a => node .inv #[a]
  | Max.max _ _ a b => node .max #[a, b]
  | Min.min _ _ a b => node .min #[a, b]
  | Int.toNat a => node .toNat #[a]
  | Nat.cast _ _ a => node .cast #[a]
  | NatCast.natCast _ _ a => node .cast #[a]
  | Int.ofNat a => node .cast #[a]
  | Int.cast _ _ a => node .cast #[a]
  | IntCast.intCast _ _ a => node .cast #[a]
  | ite _ c _ a b => if domain == .prop then unknown else node .ite #[c, a, b]
  | Eq type a b => numbers type .eq a b
  | Ne _ a b => node .not #[← mkEq a b]
  | LE.le type _ a b => numbers type .le a b
  | GE.ge type inst a b => term fuel (mkApp4 (mkConst ``LE.le e.getAppFn.constLevels!) type inst b a)
  | LT.lt type _ a b => numbers type .lt a b
  | GT.gt type inst a b => term fuel (mkApp4 (mkConst ``LT.lt e.getAppFn.constLevels!) type inst b a)
  | Not p => node .not #[p]
  | And p q => node .and #[p, q]
  | Or p q => node .or #[p, q]
  | Iff p q => node .iff #[p, q]
  | _ =>
    let reduced ← whnfCore e
    if reduced != e && fuel > 0 then term (fuel - 1) reduced
    else if domain == .prop then unknown
    else application fuel e domain

/-- An application that is not arithmetic. -/
partial def application (fuel : Nat) (e : Expr) (domain : Domain) : Reader Term := do
  let head := e.getAppFn.constName
  if isWave head then if let some t ← wave? fuel head e then return t
  let lemmas ← lemmasAbout e.getAppFn
  let proofs (names : Array Name) := names.mapM proofOf
  if head == `Ring.choose && domain == .field then
    lemmas.forM use
    let (rule, tactics) ← ringChooseRule e
    return ← ofSequence fuel e domain (return (← proofs lemmas).push (← owe rule tactics))
  if let #[lemma] := lemmas then
    if let some (proof, #[]) ← instantiate? (← proofOf lemma) e fun _ => true then
      let some (_, _, right) := ruleSides? e.getAppFn (← instantiateMVars (← inferType proof)) | unreachable!
      if (right.find? fun x => x.isConstOf head || x == e.getAppFn).isNone then
        use lemma
        let proof ← instantiateMVars proof
        return ← equation fuel e.getAppFn proof fun t => ⟨.rewrite proof, e, domain, #[t]⟩
  unless lemmas.isEmpty do
    lemmas.forM use
    return ← ofSequence fuel e domain (proofs lemmas)
  unless e.getAppFn.isConst do return ← ofSequence fuel e domain (pure #[])
  if ← isRecursiveDefinition head then
    let args := e.getAppArgs
    if domain == .nat && (← args.allM fun a => return (← domainOf (← inferType a)) == .nat) then
      if args.size == 1 then if ← isFactorial e.getAppFn then
        return ⟨.factorial, e, domain, ← args.mapM (term fuel)⟩
      if args.size == 2 then if ← isChoose e.getAppFn then
        return ⟨.choose, e, domain, ← args.mapM (term fuel)⟩
    let equations := (← getEqnsFor? head).getD #[]
    if let some proof ← asSum? equations e then
      return ⟨.rewrite proof, e, domain, #[← term fuel (← inferType proof).appArg!]⟩
    return ← ofSequence fuel e domain (equations.mapM (mkConstWithFreshMVarLevels ·))
  if fuel > 0 then
    if let some unfolded ← withDefault (unfoldDefinition? e) then
      let saved ← get
      let t ← term (fuel - 1) unfolded
      let understood ← match t.op with
        | .unknown _ => pure false
        | .app name => pure <| (← get).sequences.any fun s => s.name == name && !s.rules.isEmpty
        | _ => pure true
      if understood then return t
      set saved
  ofSequence fuel e domain (pure #[])

/-- A sine or cosine at a multiple of an angle. At the angle itself it is a constant. -/
partial def wave? (fuel : Nat) (head : Name) (e : Expr) : Reader (Option Term) := do
  let argument ← term fuel e.appArg!
  let some (_, x, _) := angle? argument 1 | return none
  unless (← integersIn x).isEmpty do return none
  let some (multiple, _, parts) := angle? argument ((← get).parts.getD x 1) | return none
  modify fun s => { s with parts := s.parts.insert x parts }
  let angle ← if parts == 1 then pure x else mkAppM ``HDiv.hDiv #[x, ← mkNumeral (← inferType x) parts]
  let (fn, rules) ← waveRules head angle
  let t ← if multiple.nat? == some 1 then ofSequence fuel (.app e.appFn! angle) .field (pure #[])
    else ofSequence fuel (.app fn multiple) .field (rules.mapM fun (p, tactics) => owe p tactics) (head, e)
  if t.source == e then return t
  return some ⟨.rewrite (← owe (← mkEq e t.source) sameArgument), e, .field, #[t]⟩

/-- What `proof` says that the application of `head` is. `plain` wraps a right side that needs no
division. -/
partial def equation (fuel : Nat) (head proof : Expr) (plain : Term → Term) : Reader Term :=
  inScope do
    let some (c, left, right) := ruleSides? head (← instantiateMVars (← inferType proof)) | unreachable!
    let value ← term fuel right
    let some c := c | return plain value
    return ⟨.solve proof, left, value.domain, #[value, ← term fuel c]⟩

/-- `e` as a function of its natural number arguments, and of the integer variables in the rest.
`known` is its name and spelling, where they are not those of `e`. -/
partial def ofSequence (fuel : Nat) (e : Expr) (domain : Domain) (lemmas : Reader (Array Expr))
    (known : Option (Name × Expr) := none) : Reader Term := do
  let args := e.getAppArgs
  let isIndex ← args.mapM fun a => return (← domainOf (← inferType a)) == .nat
  let positions := (Array.range args.size).filter (isIndex[·]!)
  let (fn, captured) ← withLocalDeclsDND (positions.map fun _ => (`i, Nat.mkType)) fun indices => do
    let general := (positions.zip indices).foldl (fun args (i, x) => args.set! i x) args
    let body := mkAppN e.getAppFn general
    let captured ← integersIn body
    unless captured.all (·.domain == .nat) && (← isTypeCorrect body) do return (none, captured)
    return (some (← mkLambdaFVars (indices ++ captured.map (·.source)) body), captured)
  let some fn := fn | return ⟨.unknown ((← ppExpr e).pretty 1000), e, domain, #[]⟩
  let hint ← match e.getAppFn with
    | .const name _ => pure name
    | .fvar id => id.getUserName
    | _ => pure `u
  let (hint, shown) := known.getD (hint, e)
  let name ← sequence hint fn (positions.size + captured.size) shown fun _ => do
    (← lemmas).filterMapM fun lemma => inScope do
      let some (proof, holes) ← instantiate? lemma e (!isIndex[·]!) | return none
      unless ← holes.allM fun hole => return (← domainOf (← inferType hole)) == .nat do return none
      let own ← holes.mapM fun hole => do
        let v ← bind `ι
        hole.mvarId!.assign v.source
        return v
      inScope do
        let proof ← instantiateMVars proof
        let head := e.getAppFn
        let some (_, left, right) := ruleSides? head (← instantiateMVars (← inferType proof)) | return none
        let some patterns := (← positions.mapM (pattern own <| left.getArg! ·)).mapM id | return none
        let variables := patterns.filterMap (·.1)
        unless variables.size == own.size && own.all fun v => variables.any (·.name == v.name) do
          return none
        -- Unlike a definition, a hypothesis such as `u n = u (n + 1)` need not end.
        if head.isFVar && patterns.all (·.2 == 0) && right.containsFVar head.fvarId! then return none
        let value ← equation fuel head proof fun t => ⟨.rewrite proof, left, domain, #[t]⟩
        return some { variables := variables ++ captured, value, proof := ← mkEqRefl left,
                      patterns := patterns ++ captured.map (some ·, 0) }
  let indices ← positions.mapM (term fuel args[·]!)
  return ⟨.app name, e, domain, indices ++ captured.map ofVariable⟩
where
  pattern (own : Array Variable) (e : Expr) : Reader (Option (Option Variable × Nat)) := do
    if let some n ← evalNat e |>.run then return some (none, n)
    let (base, offset) := (← isOffset? e |>.run).getD (e, 0)
    return (own.find? (·.source == base)).map (some ·, offset)

partial def ofFold (fuel : Nat) (e : Expr) (domain : Domain) (fold : Fold) : Reader Term := do
  let type ← inferType e
  let level ← getDecLevel type
  let lemma (name : Name) (args : Array Expr) := mkAppN (mkConst (`Wilf.Cast ++ name) [level]) (#[type] ++ args)
  let unit ← mkNumeral type (if fold.isSum then 0 else 1)
  let op ← mkAppOptM (if fold.isSum then ``HAdd.hAdd else ``HMul.hMul) #[type, type, type, none]
  let foldr := mkApp4 (mkConst ``List.foldr [level, level]) type type op unit
  let list (stop : Expr) := mkApp4 (mkConst ``List.map [0, level]) Nat.mkType type fold.fn <|
    mkApp3 (mkConst ``List.range') fold.start (mkNatSub stop fold.start) (mkNatLit 1)
  let spelled (t : Term) : Term := match fold.list with
    | none => t
    | some (name, args) => ⟨.rewrite (lemma name (#[foldr] ++ args)), e, domain, #[t]⟩
  let source := Expr.app foldr (list fold.stop)
  let captured ← integersIn (← zetaReduce (.app fold.fn fold.start))
  if fold.isSum then
    let saved ← get
    let index ← bind (if fold.fn.isLambda then fold.fn.bindingName! else `k)
    let args := #[fold.start, fold.stop, fold.fn.beta #[index.source]]
    let args ← args.mapM (term fuel)
    if !captured.isEmpty || args.any (·.hasSum) then return spelled ⟨.sum index, source, domain, args⟩
    set saved
  else if let some t ← span? (term fuel) fold source e then return spelled t
  unless captured.all (·.domain == .nat) do return ⟨.unknown ((← ppExpr e).pretty 1000), e, domain, #[]⟩
  let fn ← withLocalDeclD `i Nat.mkType fun i =>
    mkLambdaFVars (#[i] ++ captured.map (·.source)) (.app foldr (list i))
  let others := captured.map ofVariable
  let name ← sequence (if fold.isSum then `partialSum else `product) fn (captured.size + 1) e fun name => do
    let v ← bind `ι
    inScope do
      let rest := captured.map (some ·, 0)
      let semiring ← synthInstance (mkApp (mkConst ``Grind.Semiring [level]) type)
      let previous : Term := ⟨.app name, .app foldr (list v.source), domain, #[ofVariable v] ++ others⟩
      let last ← term fuel <|
        ← mkAppM ``ite #[mkNatLE fold.start v.source, fold.fn.beta #[v.source], unit]
      let step : Term :=
        ⟨if fold.isSum then .add else .mul, mkApp2 op previous.source last.source, domain, #[previous, last]⟩
      return #[
        ⟨captured, #[(none, 0)] ++ rest, ← term fuel unit, lemma `fold_none #[op, unit, fold.fn, fold.start], none⟩,
        ⟨#[v] ++ captured, #[(some v, 1)] ++ rest, step,
          lemma (if fold.isSum then `sum_last else `prod_last) #[semiring, fold.fn, fold.start, v.source], none⟩]
  return spelled ⟨.app name, source, domain, #[← term fuel fold.stop] ++ others⟩

end

/-- A named hypothesis such as `∀ k ≤ n, x + k ≠ 0`. -/
def separation? (term : Expr → Reader Term) (h : LocalDecl) : Reader (Option Term) := do
  let .forallE name type body _ := ← instantiateMVars h.type | return none
  let domain ← domainOf type
  unless (← MonadReader.read).contains h.userName && (domain == .nat || domain == .int) do return none
  unless (← hypothesis? h.userName).any (·.fvarId == h.fvarId) do return none
  let saved ← get
  let index ← bind name domain
  let t ← term (body.instantiate1 index.source)
  unless t.isSeparation do set saved; return none
  use h.userName
  return some ⟨.all index, h.type, .prop, #[t]⟩

end Reader

/-- Reads `claim` in the current context, and runs `k` with every bound variable in scope. -/
def read (lemmas : Array Name) (claim : Expr) (k : Goal → MetaM α) : MetaM α := do
  let decls := (← getLCtx).foldl (init := #[]) fun all d =>
    if d.isImplementationDetail || d.isLet then all else all.push d
  let term (e : Expr) : Reader Term := do Reader.term 12 (← zetaReduce (← instantiateMVars e))
  let reader : Reader Goal := do
    let (proofs, data) := (← decls.mapM fun d => return (d, ← isProp d.type)).partition (·.2)
    -- The innermost of two variables with one name keeps it.
    let variables ← data.reverse.mapM fun (d, _) => do
      Reader.declare d.userName d.toExpr (← Reader.domainOf (← instantiateMVars d.type))
    let claim ← term claim
    let hypotheses ← proofs.mapM fun (d, _) => do
      return (d.toExpr, ← (← Reader.separation? term d).getDM (term d.type))
    let { sequences, lemmas, debts, wantsSpans, .. } ← get
    let (named, lemmas) := lemmas.partition fun name => proofs.any (·.1.userName == name)
    return { variables := variables.reverse, hypotheses, claim, sequences, lemmas, named, debts, wantsSpans }
  let run (parts) : MetaM (Goal × Reader.State) := do
    reader.run lemmas |>.run { outer := ← getLCtx, lctx := ← getLCtx, parts }
  -- An angle is cut finer as the reading goes on, so a goal with angles is read again.
  let first ← run {}
  let (goal, state) ← if first.2.parts.isEmpty then pure first else run first.2.parts
  withLCtx' state.lctx (k goal)

end Wilf.Reify
