module
public meta import Wilf.Audit.Evidence.Separate

/-! Two statements that read the same, over definitions that share a name and nothing else. -/

public meta section
namespace Wilf.Audit
open Lean Meta

/-- Arguments at which the functions `f` and `g` are decided to differ. -/
private partial def differAt (f g : Expr) (arguments : Array Expr := #[]) : MetaM (Option (Array Expr)) := do
  Core.checkInterrupted
  let type ← inferType f
  if let .forallE _ domain _ _ := type then
    return ← ((← examples domain #[]).take 5).findSomeM? fun x => differAt (.app f x) (.app g x) (arguments.push x)
  let same ← clean (← if type.isProp then pure (mkIff f g) else mkEq f g)
  return if (← decided? same) == some false then some arguments else none

/-- The reason, if the statements differ only in a definition, whose two bodies have different values. -/
def lookAlike? (reference candidate : Expr) : MetaM (Option MessageData) := do
  let env ← getEnv
  let twin (name : Name) := name.replacePrefix `candidate `reference
  let theirs := candidate.getUsedConstants.filter fun name => twin name != name && env.contains (twin name)
  let renamed := candidate.replace fun
    | .const name levels => if theirs.contains name then some (.const (twin name) levels) else none
    | _ => none
  unless renamed == reference do return none
  theirs.findSomeM? fun name => Option.join <$> attempt? do
    let f ← mkConstWithLevelParams (twin name)
    let some arguments ← differAt f (← mkConstWithLevelParams name) | return none
    let call := MessageData.joinSep (toMessageData (name.replacePrefix `candidate .anonymous) :: arguments.toList.map toMessageData) " "
    some <$> addMessageContextFull m!"Look-alike definition: the statements read the same, but `{call}` has \
      one value in the reference and another in the candidate."

end Wilf.Audit
