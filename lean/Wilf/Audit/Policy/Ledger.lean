module
public meta import Wilf.Audit.Search.Logic

/-! The rules of the policy, and what an audit writes down while it reads a proof. -/

public meta section
namespace Wilf.Audit
open Lean Meta

/-- The ways in which a proof can be more than a restatement. -/
inductive Violation
  | unusedPremise | deadMention | throughTrue | solver | libraryContent | explosion | counterfeitBridge
  | padding | conjured | evaluation | extraTrust | limit
  deriving BEq, Inhabited

def Violation.name : Violation → String
  | .unusedPremise => "unused premise"
  | .deadMention => "dead mention"
  | .throughTrue => "route through True"
  | .solver => "a solver does the work"
  | .libraryContent => "library theorem as content"
  | .explosion => "explosion"
  | .counterfeitBridge => "counterfeit bridge"
  | .padding => "padding"
  | .conjured => "conjured witness or instance"
  | .evaluation => "evaluation"
  | .extraTrust => "extra trust"
  | .limit => "too large to audit"

structure Refusal where
  rule : Violation
  /-- Names the offending subterm. -/
  detail : MessageData
  /-- Whether the step is refused even if the search can redo it. -/
  final : Bool := false

/-- Who supplies a fact or asks for one. A case split supplies facts that belong to `either`. -/
inductive Side | premise | goal | either
  deriving BEq, Inhabited

def Side.other : Side → Side
  | .premise => .goal
  | .goal => .premise
  | .either => .either

/-- One use of the premise or of a hypothesis, or of a part of one. -/
structure Use where
  head : Expr
  side : Side
  type : Expr

/-- A step worth telling the reader about. -/
inductive Step
  | instantiate (names : Array Name) (objects : Array Expr)
  | rewrite (lemma : Name) (source target : Expr)
  | rearrange (source target : Expr)
  | unfold (source target : Expr)
  | signGuard (sign : Expr)

structure Ledger where
  /-- Every variable met so far, so that what is written here can be read after its scope has ended. -/
  context : LocalContext
  uses : Array Use := #[]
  steps : Array Step := #[]
  /-- Equations between objects that served as rewrites. -/
  equations : Array (Expr × Expr) := #[]
  /-- Propositions that were turned into one another. -/
  links : Array (Expr × Expr) := #[]
  /-- What one side asked for and the other answered. -/
  met : Array Expr := #[]
  /-- Objects other than variables at which a statement was applied. -/
  terms : Array Expr := #[]
  /-- What was proved by contradiction, and whether its denial took part. -/
  denied : Array (Expr × Bool) := #[]

structure Case where
  /-- A constant or a free variable. -/
  premise : Expr
  /-- The two statements, clean. -/
  premiseType : Expr
  goalType : Expr
  /-- Whether objects must be distinct variables, as for each half of an equivalence. -/
  strict : Bool
  /-- The goal's own binders. -/
  binders : Array Expr := #[]
  sides : FVarIdMap Side := {}
  /-- Whether a step that is not understood may be handed to the search. -/
  mayRedo : Bool := true
  fuel : IO.Ref Nat
  memo : Memo

abbrev AuditM := ReaderT Case (StateT Ledger (ExceptT Refusal MetaM))

/-- A term in backticks. -/
def quoted (e : Expr) : MessageData := m!"`{e}`"

/-- A proof in backticks: in full if it is short, else its head and what it proves. -/
def cited (e : Expr) : MetaM MessageData := do
  let written ← addMessageContextFull (quoted e)
  if (← written.toString).length ≤ 80 then return written
  let head := if e.getAppFn.isConst || e.getAppFn.isFVar then m!"`{e.getAppFn} …`" else m!"a step"
  addMessageContextFull m!"{head}, a proof of {quoted (← inferType e)},"

def refuse (rule : Violation) (detail : MessageData) (final := false) : AuditM α := do
  throwThe Refusal { rule, detail := ← addMessageContextFull detail, final }

/-- Refuses the subproof `e`, which is named only if this refusal is the one reported. -/
def blame (rule : Violation) (e : Expr) (why : MessageData) (final := false) : AuditM α :=
  refuse rule m!"{MessageData.ofLazyM (cited e)} {why}" final

/-- Runs `second` if `first` is refused. If both are, the first refusal stands. -/
def orRather (first second : AuditM α) : AuditM α :=
  tryCatchThe Refusal first fun refusal =>
    if refusal.final then throwThe Refusal refusal
    else tryCatchThe Refusal second fun _ => throwThe Refusal refusal

def spend : AuditM Unit := do
  Core.checkInterrupted
  if (← (← read).fuel.modifyGet fun n => (n, n - 1)) == 0 then
    refuse .limit "the proof has more steps than the audit reads" (final := true)

/-- Introduces a variable that `side` supplies. -/
def supply (name : Name) (type : Expr) (side : Side) (next : Expr → AuditM α) : AuditM α :=
  withLocalDeclD name type fun x => do
    let decl ← x.fvarId!.getDecl
    modify fun ledger => { ledger with context := ledger.context.mkLocalDecl decl.fvarId name decl.type }
    withReader (fun case => { case with sides := case.sides.insert x.fvarId! side }) (next x)

/-- The result of `action`, and the uses that it made. -/
def watching (action : AuditM α) : AuditM (α × Array Use) := do
  let before := (← get).uses.size
  let result ← action
  return (result, (← get).uses.extract before)

def note (step : Step) : AuditM Unit := modify fun ledger => { ledger with steps := ledger.steps.push step }

def Case.isPremise (case : Case) (e : Expr) : Bool :=
  e == case.premise || (e.isConst && e.constName? == case.premise.constName?)

/-- The side that supplies the premise or variable `head`. -/
def sideOf? (head : Expr) : AuditM (Option Side) := do
  if (← read).isPremise head then return some .premise
  let .fvar id := head | return none
  return (← read).sides.get? id

/-- All subformulas of a clean proposition. Its bound variables become new metavariables. -/
partial def partsOf (e : Expr) : MetaM (Array Expr) := do
  let e := unsigned e
  let under (domain : Expr) (body : Expr → Expr) := do
    let outer ← if ← isProp domain then partsOf domain else pure #[]
    return outer ++ (← partsOf (body (← mkFreshExprMVar domain)))
  (#[e] ++ ·) <$> match e with
    | .forallE _ domain body _ => under domain body.instantiate1
    | .app (.app (.const ``Exists _) domain) body => under domain (body.beta #[·])
    | _ => if isCompound e then return (← partsOf e.appFn!.appArg!) ++ (← partsOf e.appArg!) else pure #[]

end Wilf.Audit
