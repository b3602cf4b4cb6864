module

public meta import Lean.Elab.Command
public meta import Lean.Elab.Tactic.Basic

/-!
# The allow-list

Untrusted text is parsed, judged here, and only then elaborated: much runs even when the proof then
fails. The user's own environment is trusted; the question is what a proposal can make it do.

Syntax acts only through an elaborator or a macro. A kind with an elaborator must be listed here.
A macro from outside core is judged by what it expands to, which admits ordinary notation. Any
other kind is a part of its parent.
-/

public meta section

namespace Wilf.Check
open Lean Elab

private def names (scope : Name) (words : String) : List Name :=
  (words.splitToList Char.isWhitespace).filter (!·.isEmpty) |>.map scope.str

private def coreKinds : NameSet := .ofList <|
  names .anonymous "char choice coeFunNotation coeNotation coeSortNotation num rawNatLit scientific
    str" ++
  names `Lean "calc calcTactic cdot modCast" ++
  names `Lean.Elab.Tactic.Ext "applyExtTheorem ext" ++
  names `Lean.Parser.Term "anonymousCtor app arrow binop binop_lazy binrel binrel_no_prop byTactic
    cdot clear depArrow dotIdent explicit explicitUniv forall fun have haveI hole inaccessible
    inferInstanceAs leftact let letI let_fun letrec match namedPattern noImplicitLambda nofun noindex
    nomatch open pipeProj proj prop rightact set_option show sorry sort structInst subst
    syntheticHole type typeAscription typeOf unop" ++
  names `Lean.Parser.Tactic "acNf0 acRfl allGoals anyGoals apply applyAssumption applyRfl applyRules
    assumption case case' cases cbv change classical clear clearValue congr constructor contradiction
    cutsat decide decide_cbv delta done dsimp eqRefl exact exposeNames extractLets fail failIfSuccess
    falseOrByContra first focus funCases funInduction generalize grind grind_linarith grind_order
    grobner induction injection injections intro introMatch intros left letToHave lia liftLets match
    normCast0 obtain omega open paren pushCast rcases refine refine' rename renameI repeat' repeat1'
    replace revert rewriteSeq right rintro rotateLeft rotateRight seq1 set_option show simp simpAll
    simpa simpaUsingBang skip solveByElim specialize split subst substEqs substVars symm symmSaturate
    tacticRepeat_ tacticSeq tacticSeq1Indented tacticSeqBracketed unfold withAnnotateState
    withReducible withReducibleAndInstances withUnfoldingAll"

/-- Modules, with their submodules, whose tactics and terms only build proofs. -/
private def libraryModules : List Name :=
  [`Wilf.Replay, `Aesop.Frontend.Tactic] ++
  names `Batteries.Tactic "Case Congr Exact GeneralizeProofs Init PermuteGoals SeqFocus Trans" ++
  names `Mathlib.Tactic "Abel Algebra ApplyAt ApplyCongr ApplyFun Basic Bound ByCases ByContra
    CancelDenoms Cases CasesM Change Choose ClearExcept Coe ComputeDegree CongrExclamation CongrM
    Constructor Continuity Contrapose Conv Convert Core DefEqTransformations ENatToNat ExistsI FBinop
    Field FieldSimp FinCases Finiteness FunProp GCongr GRewrite Generalize Group Have ITauto Inhabit
    IntervalCases Lemma Lift Linarith LinearCombination LinearCombinationPrime Measurability ModCases
    Module Monotonicity NoncommRing Nontriviality NormNum NthRewrite Order PNatToNat Peel Polynomial
    Positivity Push Qify RSuffices ReduceModChar Relation Rename Replace Rify Ring Set SimpIntro
    SetNotationForOrder SimpRw SplitIfs Spread Subsingleton Substs SwapVar TFAE Tauto TautoSet
    TermCongr TypeStar Use WLOG WithoutCDot Zify"

/-- Mathlib's mathematics, as opposed to its tools, elaborates nothing but notation. -/
private def isListedModule (module : Name) : Bool :=
  libraryModules.any (·.isPrefixOf module) ||
    module.getRoot == `Mathlib && !(names `Mathlib "Tactic Util Testing Lean").any (·.isPrefixOf module)

private def isAllowedOption (option : Name) : Bool :=
  option.getRoot == `linter || option.getRoot == `synthInstance ||
    [`maxHeartbeats, `maxRecDepth, `exponentiation.threshold, `autoImplicit,
      `relaxedAutoImplicit].contains option ||
    option.getRoot == `pp

/-- Lean compiles and runs a tactic's configuration, so it may hold only literal data. -/
private partial def isLiteral : Syntax → Bool
  | .node _ kind args =>
    let known := kind == nullKind || kind == groupKind || kind == numLitKind ||
      kind == hygieneInfoKind || kind == `«term[_]» || kind == `«term{}» || kind == choiceKind ||
      kind == `«term{_}» || kind == ``Parser.Term.dotIdent ||
      (kind == ``Parser.Term.app && args[0]!.isOfKind ``Parser.Term.dotIdent) ||
      (kind matches .str .. && (kind.getString!.startsWith "structInst" ||
        kind.getString! == "optEllipsis"))
    known && args.all isLiteral
  | _ => true

private def isConfiguration (stx : Syntax) : Bool :=
  stx.isOfKind ``Parser.Tactic.valConfigItem || stx.isOfKind ``Parser.Term.valConfigItem ||
    stx.getArgs.any fun | .atom _ word => word.trimAscii.endsWith "config" | _ => false

/-- The first piece of `stx` that may not run, and why. `alsoAllow` widens the list. -/
partial def forbidden? (stx : Syntax) (alsoAllow : SyntaxNodeKind → Bool := fun _ => false) :
    CoreM (Option (Syntax × String)) := withIncRecDepth do
  let refuse (what : String) := pure (some (stx, s!"{what} is not allowed in a proposal"))
  match stx with
  | .ident _ _ name _ =>
    let risky | Name.str _ part => part == "native" || part.startsWith "unsafe" | _ => false
    if name.eraseMacroScopes.components.any risky then refuse s!"`{name}`" else return none
  | .node _ kind args =>
    if args[0]?.any (·.isToken "set_option") && !isAllowedOption args[1]!.getId.eraseMacroScopes then
      return ← refuse s!"The option `{args[1]!.getId}`"
    if isConfiguration stx && !args.all isLiteral then
      return ← refuse "A configuration that is not literal data"
    for arg in args do
      if let some found ← forbidden? arg alsoAllow then return found
    if coreKinds.contains kind || alsoAllow kind || (`Lean.Parser.Tactic.Conv).isPrefixOf kind ||
        (`Wilf.Replay).isPrefixOf kind then
      return none
    let env ← getEnv
    let moduleOf (name : Name) := (env.getModuleIdxFor? name).map (env.header.moduleNames[·.toNat]!)
    let word := (args.find? Syntax.isAtom <|> stx.find? Syntax.isAtom).map (·.getAtomVal) |>.getD kind.toString
    let isCommand := (Parser.getParserCategory? env `command).any (·.kinds.contains kind)
    if isCommand || kind == ``Parser.Term.doSeqIndent || kind == ``Parser.Term.doSeqBracketed then
      return ← refuse (if isCommand then s!"`{word}`" else "A `do` block")
    if (moduleOf kind).any isListedModule then return none
    unless (Term.termElabAttribute.getEntries env kind).isEmpty &&
        (Tactic.tacticElabAttribute.getEntries env kind).isEmpty do
      return ← refuse s!"`{word}`"
    -- Built-in syntax has no module unless the file imports it.
    let isCore := match moduleOf kind with
      | some module => [`Init, `Std, `Lean].contains module.getRoot
      | none => kind.getRoot == `Lean && !env.contains kind
    if isCore || (macroAttribute.getEntries env kind).isEmpty then return none
    let expand : TermElabM (Option Syntax) := liftMacroM (Macro.expandMacro? stx)
    let some expansion ← (try expand.run'.run' catch _ => pure none) | return none
    if (← forbidden? expansion alsoAllow).isSome then refuse s!"`{word}`" else return none
  | _ => return none

end Wilf.Check
