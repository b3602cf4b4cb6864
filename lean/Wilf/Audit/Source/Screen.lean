module
public meta import Wilf.Check.Allow

/-! The gate's allow-list, widened to the commands that a statement needs. -/

public meta section
namespace Wilf.Audit
open Lean Parser

private def commands : NameSet := .ofList [
  ``Command.declaration, ``Command.mutual, ``Command.open, ``Command.in, ``Command.variable, ``Command.universe,
  ``Command.section, ``Command.namespace, ``Command.end, ``Command.set_option, ``Command.include, ``Command.omit,
  `Lean.Parser.Command.notation, `Lean.Parser.Command.mixfix,
  ``Command.check, ``Command.print, ``Command.printAxioms, ``Command.moduleDoc, ``Command.eoi, `lemma, `Batteries.Tactic.Lemma.lemma]

/-- Attributes that register a declaration with a tactic, and run nothing. -/
private def attributes : List String :=
  ["simp", "reducible", "irreducible", "semireducible", "implicit_reducible", "instance_reducible", "instance",
    "inline", "ext", "expose", "grind", "match_pattern", "norm_cast"]

private def leadingWord (stx : Syntax) : String :=
  match stx.find? fun part => part.isAtom || part.isIdent with
  | some (.ident _ _ name _) => name.toString
  | found => (found.map (·.getAtomVal)).getD ""

/-- The first piece of the untrusted `command` that may not run, and why. -/
def screen (command : Syntax) : CoreM (Option (Syntax × String)) := do
  if let some stx := command.find? fun stx => stx.isOfKind ``Command.unsafe || stx.isOfKind ``Command.meta then
    return some (stx, s!"`{leadingWord stx}` is not allowed in a proposal")
  if let some stx := command.find? fun stx => stx.isOfKind ``Term.attrInstance && !attributes.contains (leadingWord stx[1]) then
    return some (stx, s!"The attribute `{leadingWord stx[1]}` is not allowed in a proposal")
  Check.forbidden? command commands.contains

end Wilf.Audit
