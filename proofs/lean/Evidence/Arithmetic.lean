import Evidence.Definitions
/-! # Division in an ordered field -/
open Lean.Grind Std
namespace Evidence
variable {K : Type} [Field K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]
variable {a b c d : K}

theorem div_le_iff (h : 0 < c) : a / c ≤ b ↔ a ≤ b * c := by
  have := Field.IsOrdered.mul_le_mul_iff_of_pos_right (a := a / c) (b := b) h
  have : a / c * c = a := by grind
  grind

theorem le_div_iff (h : 0 < c) : b ≤ a / c ↔ b * c ≤ a := by
  rw [Field.div_eq_mul_inv]; exact Field.IsOrdered.le_mul_inv_iff_mul_le _ _ h

theorem div_nonneg (ha : 0 ≤ a) (h : 0 < c) : 0 ≤ a / c := by
  rw [le_div_iff h]; grind

theorem div_pos_iff (h : 0 < c) : 0 < a / c ↔ 0 < a := by
  have := div_le_iff (a := a) (b := 0) h; grind

theorem div_le_div (ha : 0 ≤ a) (hab : a ≤ b) (hd : 0 < d) (hdc : d ≤ c) : a / c ≤ b / d := by
  have hc : 0 < c := by grind
  rw [div_le_iff hc]
  have := OrderedRing.mul_le_mul_of_nonneg_left hdc (div_nonneg (a := b) (by grind) hd)
  have : b / d * d = b := by grind
  grind

theorem ediv_scale [DecidableEq K] (h : 0 < c) : ediv (a / c) (b / c) = ediv a b := by
  have hc : c ≠ 0 := by grind
  have zero (x : K) : x / c = 0 ↔ x = 0 := by grind
  unfold ediv; simp only [zero]; split
  · rfl
  · congr 1; grind

theorem ediv_of_pos [DecidableEq K] (h : 0 < b) : ediv a b = .fin (a / b) := by
  have : b ≠ 0 := by grind
  simp [ediv, this]

theorem Ext.le_total (x y : Ext K) : x.le y ∨ y.le x := by
  cases x <;> cases y <;> simp [Ext.le] <;> grind

end Evidence
