import Evidence.Suprema
/-! # L is a possibility measure, and 1 - U a necessity measure -/
open Lean.Grind Std
namespace Evidence
variable {K : Type} [Field K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]
variable {Θ ι : Type} (M : Model Θ K)

theorem likeliness_range (H : Hyp Θ) : 0 ≤ L M H ∧ L M H ≤ 1 :=
  ⟨div_nonneg (M.isSup H).nonneg M.pos,
    (div_le_iff M.pos).2 (by have := S_mono M (A := H) (B := univ) fun _ _ => trivial; grind)⟩

/-- L is 0 on the empty set, 1 on the whole space, and the supremum of its values on any union. -/
theorem possibility (F : ι → Hyp Θ) (H : Hyp Θ) (h : IsUnion F H) :
    L M empty = 0 ∧ L M univ = 1 ∧ IsSup (fun i => L M (F i)) univ (L M H) := by
  have := M.pos; have := S_of_empty M (A := empty) fun _ h => h
  exact ⟨by unfold L; grind, by unfold L; grind, (S_union M h).div M.pos⟩

/-- The dual: U of an intersection is the supremum of U, so 1 - U is the infimum of 1 - U. -/
theorem necessity (F : ι → Hyp Θ) (H : Hyp Θ) (h : ∀ t, H t ↔ ∀ i, F i t) :
    1 - U M empty = 0 ∧ 1 - U M univ = 1 ∧ IsSup (fun i => U M (F i)) univ (U M H) := by
  have dual := possibility M (fun i => compl (F i)) (compl H) (by intro t; simp [compl, h t])
  have : compl (empty : Hyp Θ) = univ := by funext t; simp [compl, empty, univ]
  have : compl (univ : Hyp Θ) = empty := by funext t; simp [compl, empty, univ]
  exact ⟨by unfold U; grind, by unfold U; grind, dual.2.2⟩

end Evidence
