/-! Samples theorems with the lemmas that their proofs name. `retrieval.py` adds the imports. -/

open Lean

/-- Every `stride`-th theorem by the hash of its name, as one JSON object a line. -/
def printPremises (library : Name) (stride seed : UInt64) : CoreM Unit := do
  let env ← getEnv
  let sources ← getSrcSearchPath
  for data in env.header.moduleData, module in env.header.moduleNames do
    unless library.isPrefixOf module do continue
    for info in data.constants do
      let .thmInfo { name, type, value, .. } := info | continue
      unless name.hash % stride == seed && !LibrarySuggestions.isDeniedPremise env name do continue
      let some { range, .. } ← findDeclarationRanges? name | continue
      let some path ← sources.findModuleWithExt "lean" module | continue
      let lines := ((← IO.FS.lines path).extract (range.pos.line - 1) range.endPos.line).toList
      let words := (" ".intercalate lines).split (!isIdRest ·) |>.toStringList
      let used := value.getUsedConstants.filter fun
        | premise@(.str _ last) => premise != name && last ∈ words &&
          wasOriginallyTheorem env premise && !LibrarySuggestions.isDeniedPremise env premise
        | _ => false
      unless used.isEmpty do
        IO.println <| Json.compress <| .mkObj [("name", toJson name), ("module", toJson module),
          ("symbols", toJson (Wilf.Model.symbols env type)), ("used", toJson used)]
