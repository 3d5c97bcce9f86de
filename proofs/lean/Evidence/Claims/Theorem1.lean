import Evidence.Suprema
/-! # Theorem 1, Corollary 1 and Lemma 1 -/
open Lean.Grind Std
namespace Evidence
variable {K : Type} [Field K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]
variable {Θ ι : Type} (M : Model Θ K)

/-- (6), first equality. -/
theorem eq6_ratio (H R : Hyp Θ) (h : 0 < L M R) : Lc M H R = M.S (inter H R) / M.S R := by
  have := S_pos M h; have := M.pos
  have : M.S R ≠ 0 := by grind
  have : M.S univ ≠ 0 := by grind
  unfold Lc L; grind

/-- (6), second equality. -/
theorem eq6_union (F : ι → Hyp Θ) (H R : Hyp Θ) (h : 0 < L M R) (hF : IsUnion F H) :
    IsSup (fun i => Lc M (F i) R) univ (Lc M H R) := by
  simp only [eq6_ratio M _ _ h]
  exact (S_union M (F := fun i => inter (F i) R) (H := inter H R) (by grind [inter, IsUnion])).div (S_pos M h)

/-- (7). Any cover will do: the cells need not be disjoint. -/
theorem eq7 (P : ι → Hyp Θ) (H : Hyp Θ) (cover : ∀ t, ∃ i, P i t) (h : ∀ i, 0 < L M (P i)) :
    IsSup (fun i => L M (P i) * Lc M H (P i)) univ (L M H) := by
  have piece i : L M (P i) * Lc M H (P i) = L M (inter H (P i)) := by have := h i; unfold Lc; grind
  simp only [piece]
  exact (S_union M (F := fun i => inter H (P i)) fun t =>
    ⟨fun ht => (cover t).elim fun i hi => ⟨i, ht, hi⟩, fun ⟨_, ht, _⟩ => ht⟩).div M.pos

variable [DecidableEq K]

/-- (5). -/
theorem eq5 (A B R : Hyp Θ) (h : 0 < L M R) : W2c M A B R = ediv (Lc M A R) (Lc M B R) := by
  rw [eq6_ratio M _ _ h, eq6_ratio M _ _ h, ediv_scale (S_pos M h)]; rfl

/-- (8), all three forms. -/
theorem eq8 (H R : Hyp Θ) (h : 0 < L M R) :
    Wc M H R = ediv (Lc M H R) (Uc M H R) ∧
    Wc M H R = ediv (L M (inter H R)) (L M (inter (compl H) R)) ∧
    Wc M H R = ediv (M.S (inter H R)) (M.S (inter (compl H) R)) :=
  ⟨eq5 M _ _ _ h, (ediv_scale M.pos).symm, rfl⟩

/-- (9) with W(H) on the left: both suprema on the right exist, and W(H) is their ratio. -/
theorem eq9_repaired (P : ι → Hyp Θ) (H : Hyp Θ) (cover : ∀ t, ∃ i, P i t) (h : ∀ i, 0 < L M (P i)) :
    ∃ top bottom, IsSup (fun i => L M (P i) * Lc M H (P i)) univ top ∧
      IsSup (fun i => L M (P i) * Lc M (compl H) (P i)) univ bottom ∧ W M H = ediv top bottom := by
  refine ⟨_, _, eq7 M P H cover h, eq7 M P (compl H) cover h, ?_⟩
  simp only [W, Wc, W2c, W2, L, inter_univ, ediv_scale M.pos]

/-- Lemma 1. -/
theorem lemma1 (H R : Hyp Θ) (h : 0 < L M R) :
    ((Ext.fin 1).le (Wc M H R) → Lc M H R = 1 ∧ .fin (Uc M H R) = (Wc M H R).inv) ∧
    (¬ (Ext.fin 1).le (Wc M H R) → .fin (Lc M H R) = Wc M H R ∧ Uc M H R = 1) := by
  have hr := S_pos M h; have hs := S_split M H R
  simp only [Uc, eq6_ratio M _ _ h, Wc, W2c, W2] at *
  generalize M.S (inter H R) = a, M.S (inter (compl H) R) = b, M.S R = r at *
  have : r ≠ 0 := by grind
  by_cases hb : b = 0
  · have : a = r := by grind
    subst_vars; simp [ediv, Ext.le, Ext.inv, *]; grind
  · have hb' : 0 < b := by grind
    simp only [ediv, hb, if_false, Ext.le, Ext.inv, le_div_iff hb']
    refine ⟨fun h1 => ?_, fun h1 => ?_⟩
    · have : a = r := by grind
      have : a / b ≠ 0 := by grind
      grind
    · have : b = r := by grind
      grind

/-- W(B; A) = 1 / W(A; B), zeros included. -/
theorem reciprocity (A B : Hyp Θ) : W2 M B A = (W2 M A B).inv := by
  unfold W2
  generalize M.S A = a, M.S B = b
  have : (1 : K) ≠ 0 := by grind
  have : b ≠ 0 → (a / b = 0 ↔ a = 0) := by grind
  by_cases ha : a = 0 <;> by_cases hb : b = 0 <;> simp [ediv, Ext.inv, *] <;> grind

end Evidence
