import Lean
import Evidence
/-! # Guards against proofs that prove nothing. Building this file runs them. -/
open Lean

def allowedAxioms : List Name := [``propext, ``Classical.choice, ``Quot.sound]

/-- The declarations of the modules under `root`. -/
def declaredUnder (root : Name) : CoreM (Array ConstantInfo) := do
  let header := (← getEnv).header
  return (header.moduleNames.zip header.moduleData).flatMap fun (name, data) =>
    if root.isPrefixOf name then data.constants else #[]

/-- Refuses `sorry`, `native_decide` and every new axiom, used or not. -/
def checkAxioms (declaration : Name) : CoreM Unit := do
  for used in ← collectAxioms declaration do
    unless allowedAxioms.contains used do
      logError m!"{declaration} rests on {used}, which is not an allowed axiom"

/-- The witness must be the claim itself, applied until no assumption is left. -/
def checkWitness (claim : Name) : CoreM Unit := do
  let name := claim.replacePrefix `Evidence `Evidence.Witness
  match (← getEnv).find? name with
  | some (.defnInfo witness) =>
    unless witness.value.isAppOf claim && !witness.type.isForall do
      logError m!"{name} must apply {claim} to a concrete model and meet all its assumptions"
  | _ => logError m!"{claim} has no witness: add one to Evidence/Witnesses.lean"

run_meta do
  for declaration in ← declaredUnder `Evidence do
    checkAxioms declaration.name
  let claims ← (← declaredUnder `Evidence.Claims).filterM fun declaration =>
    return declaration matches .thmInfo _ && (← findDeclarationRanges? declaration.name).isSome
  for claim in claims do
    checkWitness claim.name
  logInfo m!"audited {claims.size} claims"
