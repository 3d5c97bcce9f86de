import Evidence.Suprema
/-! # Coherence: (12) and (13) -/
open Lean.Grind Std
namespace Evidence
variable {K : Type} [Field K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]
variable {Θ : Type}

/-- The true direction of (13), and of (12) with `R = univ`: inclusion implies order. -/
theorem coherence [DecidableEq K] (M : Model Θ K) (A B R : Hyp Θ) (h : 0 < L M R)
    (hAB : Sub (inter A R) (inter B R)) : (Wc M A R).le (Wc M B R) := by
  have hr := S_pos M h; have hA := S_split M A R; have hB := S_split M B R
  have inside := S_mono M hAB
  have outside : M.S (inter (compl B) R) ≤ M.S (inter (compl A) R) :=
    S_mono M fun t ht => ⟨fun ha => ht.1 (hAB t ⟨ha, ht.2⟩).1, ht.2⟩
  simp only [Wc, W2c, W2] at *
  generalize M.S (inter A R) = a, M.S (inter (compl A) R) = c, M.S (inter B R) = b,
    M.S (inter (compl B) R) = d, M.S R = r at *
  by_cases hd : d = 0
  · have : b ≠ 0 := by grind
    simp [ediv, hd, this, Ext.le]
  · have hc : c ≠ 0 := by grind
    simp only [ediv, hd, hc, if_false, Ext.le]
    exact div_le_div hA.1 inside (by grind) outside

/-- No function satisfies the "iff" of (13) for an `R` with two points: their values are comparable. -/
theorem eq13_unsatisfiable (R : Hyp Θ) (a b : Θ) (ha : R a) (hb : R b) (hab : a ≠ b) :
    ¬ ∃ v : Hyp Θ → Ext K, ∀ A B, (v A).le (v B) ↔ Sub (inter A R) (inter B R) := by
  intro ⟨v, h⟩
  rcases Ext.le_total (v (· = a)) (v (· = b)) with le | le
  · exact hab ((h _ _).1 le a ⟨rfl, ha⟩).1
  · exact hab ((h _ _).1 le b ⟨rfl, hb⟩).1.symm

/-- Nor that of (12), once the parameter set has two points. -/
theorem eq12_unsatisfiable (a b : Θ) (hab : a ≠ b) : ¬ ∃ v : Hyp Θ → Ext K, ∀ A B, (v A).le (v B) ↔ Sub A B := by
  simpa only [inter_univ] using eq13_unsatisfiable (K := K) univ a b trivial trivial hab

end Evidence
