import Evidence.Suprema
/-! # The weight of a likelihood set -/
open Lean.Grind Std
namespace Evidence
variable {K : Type} [Field K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]
variable [DecidableEq K] {Θ : Type} (M : Model Θ K)

/-- The level-`k` likelihood set has weight at least `k`, even where no maximum is attained. -/
theorem likelihoodSet_weight (k : K) (hk : 1 < k) : (Ext.fin k).le (W M (likelihoodSet M k)) := by
  have kpos : 0 < k := by grind
  have top := M.pos
  have outside : M.S (compl (likelihoodSet M k)) * k ≤ M.S univ := (le_div_iff kpos).1 <|
    (M.isSup _).least _ (div_nonneg (by grind) kpos) fun t ht =>
      (le_div_iff kpos).2 (by simp only [compl, likelihoodSet] at ht; grind)
  have split := S_split M (likelihoodSet M k) univ
  simp only [W, Wc, W2c, W2, inter_univ] at *
  generalize M.S (likelihoodSet M k) = a, M.S (compl (likelihoodSet M k)) = b, M.S univ = s at *
  by_cases hb : b = 0
  · have : a ≠ 0 := by grind
    simp [ediv, hb, this, Ext.le]
  · have bpos : 0 < b := by grind
    have := OrderedRing.mul_lt_mul_of_pos_left hk bpos
    rw [ediv_of_pos bpos]
    exact (le_div_iff bpos).2 (by grind)

end Evidence
