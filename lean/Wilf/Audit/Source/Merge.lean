module
public meta import Wilf.Audit.Term.Normal
public meta import Lean.AddDecl
public meta import Lean.Compiler.ImplementedByAttr

/-!
Brings the local constants of two texts into one environment, each under its side's prefix.

Names play no part: a constant of the candidate is identified with one of the reference only if it
has the same type and the same body. That is what lets recursive definitions and structures match.
-/

public meta section
namespace Wilf.Audit
open Lean Meta

private structure Origin where
  env : Environment
  label : Name
  /-- The constants that the other side has entered. -/
  others : Array Name

/-- The new name of each local constant entered so far. -/
private abbrev MergeM := ReaderT Origin (StateRefT (NameMap Name) MetaM)

private partial def renamed (names : NameMap Name) (e : Expr) : Expr :=
  e.replace fun
    | .const name levels => (names.find? name).map (.const · levels)
    | .proj name index inner => some (.proj ((names.find? name).getD name) index (renamed names inner))
    | .mdata _ inner => some (renamed names inner)
    | _ => none

private def alike (ours theirs : ConstantInfo) (a b : Expr) : Bool :=
  ours.levelParams.length == theirs.levelParams.length
    && a.instantiateLevelParams ours.levelParams (theirs.levelParams.map .param) == b

mutual

private partial def enterAll (e : Expr) : MergeM Expr := do
  e.getUsedConstants.forM enter
  return renamed (← get) e

private partial def enter (name : Name) : MergeM Unit := do
  let origin ← read
  if !isLocal origin.env name || (← get).contains name then return
  let some info := origin.env.find? name | throwError "unknown constant `{name}`"
  match info with
  | .ctorInfo constructor => enter constructor.induct
  | .recInfo recursor =>
    enter recursor.all.head!
    enter name.getPrefix
    modify fun names => names.insert name ((names.find? name.getPrefix).get!.str name.getString!)
  | .inductInfo type => enterInductive type
  | _ =>
    let fresh := origin.label ++ privateToUserName name
    let type ← enterAll info.type
    let value? ← (info.value? (allowOpaque := true)).mapM enterAll
    let taken := (← get).toList.map (·.2)
    let env ← getEnv
    let twin? := origin.others.find? fun other => (env.find? other).any fun theirs =>
      alike info theirs type theirs.type && match info, theirs with
        | .thmInfo _, .thmInfo _ => true
        | .defnInfo _, .defnInfo definition => alike info theirs value?.get! definition.value
        -- Nothing but its name tells one unspecified object from another.
        | .axiomInfo _, .axiomInfo _ | .opaqueInfo _, .opaqueInfo _ =>
          other == other.getRoot ++ privateToUserName name && !taken.contains other
            && value? == theirs.value? (allowOpaque := true) && (Compiler.getImplementedBy? origin.env name).isNone
            && !origin.env.contains (name ++ `_unsafe_rec)
        | _, _ => false
    modify (·.insert name (twin?.getD fresh))
    if twin?.isSome then return
    let constant : ConstantVal := { name := fresh, levelParams := info.levelParams, type }
    addDecl <| ← match info, value? with
      | .defnInfo definition, some value => do
        if !(← isProp type) && (← shape value).getUsedConstants.contains ``sorryAx then
          throwError "the statement depends on `{privateToUserName name}`, whose value is `sorry`"
        pure (.defnDecl { definition with toConstantVal := constant, value, all := [fresh] })
      | .thmInfo _, some value => pure (.thmDecl { constant with value, all := [fresh] })
      | .opaqueInfo _, some value => pure (.opaqueDecl { constant with value, isUnsafe := false, all := [fresh] })
      | _, _ => pure (.axiomDecl { constant with isUnsafe := false })

private partial def enterInductive (first : InductiveVal) : MergeM Unit := do
  let origin ← read
  let find (name : Name) := (origin.env.find? name).get!
  let constructors (name : Name) := (find name).inductiveVal!.ctors
  let members := first.all ++ first.all.flatMap constructors
  for member in members do
    for used in (find member).type.getUsedConstants do
      unless members.contains used do enter used
  let names ← get
  let env ← getEnv
  let extend (images : List Name) := (members.zip images).foldl (fun names (a, b) => names.insert a b) names
  let twin? := origin.others.findSome? fun other => do
    let .inductInfo theirs ← env.find? other | none
    let images := theirs.all ++ theirs.all.flatMap fun name => (env.find? name).get!.inductiveVal!.ctors
    guard (images.length == members.length && theirs.numParams == first.numParams && !(names.toList.any (·.2 == other)))
    guard <| (members.zip images).all fun (ours, image) =>
      alike (find ours) (env.find? image).get! (renamed (extend images) (find ours).type) (env.find? image).get!.type
    return images
  let names := extend (twin?.getD (members.map (origin.label ++ privateToUserName ·)))
  set names
  let image (name : Name) := (names.find? name).get!
  if twin?.isNone then
    let types : List InductiveType := first.all.map fun name => {
      name := image name, type := renamed names (find name).type
      ctors := (constructors name).map fun name => { name := image name, type := renamed names (find name).type } }
    addDecl (.inductDecl first.levelParams first.numParams types false)
  -- Extensionality, for the search.
  if let [constructor] := first.ctors then
    if origin.env.contains (constructor ++ `injEq) then enter (constructor ++ `injEq)

end

/--
Enters what `statement` needs from `origin` under `label`, sharing with `others`. Returns the
statement as it reads here, and the constants that it entered.
-/
def enterStatement (origin : Environment) (label : Name) (others : Array Name) (statement : Expr) :
    MetaM (Expr × Array Name) := do
  let (statement, names) ← (enterAll statement |>.run { env := origin, label, others }).run {}
  return (statement, names.toArray.map (·.2))

end Wilf.Audit
