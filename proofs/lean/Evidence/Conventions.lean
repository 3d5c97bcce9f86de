import Evidence.Models.Table
/-! # Conventions, pinned by examples: a changed definition fails here even if every theorem survives it -/
namespace Evidence.Conventions
open Table

theorem zero_over_zero : ediv (0 : Rat) 0 = .fin 1 := by decide +kernel
theorem positive_over_zero : ediv (3 : Rat) 0 = .inf := by decide +kernel
theorem zero_over_positive : ediv (0 : Rat) 3 = .fin 0 := by decide +kernel
theorem ordinary_ratio : ediv (3 : Rat) 4 = .fin (3 / 4) := by decide +kernel
theorem inverse_of_infinity : (Ext.inf : Ext Rat).inv = .fin 0 := by decide +kernel
theorem inverse_of_zero : (Ext.fin (0 : Rat)).inv = .inf := by decide +kernel
theorem infinity_is_largest : (Ext.fin (3 : Rat)).le .inf ∧ ¬ Ext.inf.le (.fin (3 : Rat)) := by simp [Ext.le]
theorem order : (Ext.fin (1 : Rat)).le (.fin 1) ∧ ¬ (Ext.fin (2 : Rat)).le (.fin 1) := by simp only [Ext.le]; decide

/-- f = (8, 4, 2) on {0, 1, 2}. -/
def halving : Table 3 := ⟨fun t => 8 / 2 ^ t.val, by decide +kernel, by decide +kernel⟩
def subset (points : List (Fin 3)) : Hyp (Fin 3) := Mask.hyp (· ∈ points)

theorem empty_supremum : halving.model.S empty = 0 := S_of_empty _ fun _ h => h
theorem likeliness_is_normalised : L halving.model (subset [1, 2]) = 1 / 2 := by rw [subset, L_eq]; decide +kernel
theorem conditioning_renormalises : Lc halving.model (subset [0, 2]) (subset [1, 2]) = 1 / 2 := by
  rw [subset, subset, Lc_eq]; decide +kernel
theorem unlikeliness_is_of_the_complement : Uc halving.model (subset [0]) (subset [0, 2]) = 1 / 4 := by
  rw [subset, subset, Uc_eq]; decide +kernel
theorem first_hypothesis_is_on_top : W2c halving.model (subset [0]) (subset [2]) (subset [0, 1, 2]) = .fin 4 := by
  rw [subset, subset, subset, W2c_eq]; decide +kernel
theorem complement_is_inside_the_condition : Wc halving.model (subset [0]) (subset [0, 2]) = .fin 4 := by
  rw [subset, subset, Wc_eq]; decide +kernel
theorem likelihood_set_is_closed : likelihoodSet halving.model 2 1 ∧ ¬ likelihoodSet halving.model 2 2 := by
  rw [likelihoodSet_eq]; unfold Mask.hyp; decide +kernel

end Evidence.Conventions
