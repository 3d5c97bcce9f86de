import Evidence.Claims.Theorem1
/-! # Two true statements in place of Theorem 2, for a positive likelihood -/
open Lean.Grind Std
namespace Evidence
variable {K : Type} [Field K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]
variable {Θ : Type} (M : Model Θ K) (fpos : ∀ t, 0 < M.f t)
include fpos

/-- The ratio of suprema is admissible. -/
theorem weight_admissible : Admissible M (fun A B => M.S A / M.S B) := by
  have between (A : Hyp Θ) : (∃ t, A t) → Between M A (M.S A) := fun ⟨t, ht⟩ =>
    ⟨fun lo hl => le_trans (hl t ht) ((M.isSup A).upper t ht), by grind⟩
  exact ⟨fun A B h => ⟨_, _, between A h.1, between B h.2.1, S_pos_of_nonempty M fpos h.2.1, rfl⟩,
    fun A B A' B' _ h' s t =>
      div_le_div (M.isSup A).nonneg (S_mono M s) (S_pos_of_nonempty M fpos h'.2.1) (S_mono M t)⟩

/-- So W(· | R) meets the repaired Definition 1. -/
theorem weight_relevant_and_sufficient (R : Hyp Θ) :
    RelevantAndSufficient M R (fun H => M.S (inter H R) / M.S (inter (compl H) R)) :=
  ⟨fun _ h => (weight_admissible M fpos).bayes _ _ h,
    fun _ _ a b s => (weight_admissible M fpos).coherent _ _ _ _ a b (fun t x => ⟨s t x.1, x.2⟩)
      (fun t x => ⟨fun y => x.1 (s t y), x.2⟩)⟩

/-- First replacement: the repaired Definition 1 forces L(H | R) ≤ w ≤ 1 / U(H | R). -/
theorem theorem2_bounds (R : Hyp Θ) (w : Hyp Θ → K) (hw : RelevantAndSufficient M R w) (H : Hyp Θ)
    (h : Splits H R) : Lc M H R ≤ w H ∧ w H ≤ 1 / Uc M H R := by
  obtain ⟨a0, ha0⟩ := h.1; obtain ⟨b0, hb0⟩ := h.2.1
  have Rpos : 0 < M.S R := S_pos_of_nonempty M fpos ⟨a0, ha0.2⟩
  -- Compare H with each of its points, and with the complement of each point outside it.
  have lower a (ha : inter H R a) : M.f a ≤ w H * M.S R := by
    have splits : Splits (· = a) R := ⟨⟨a, rfl, ha.2⟩, ⟨b0, fun e => hb0.1 (e ▸ ha.1), hb0.2⟩, fun _ x y => y.1 x.1⟩
    exact le_trans ((hw.bayes _ splits).lower M a (fun _ x => x.1) (fun _ x => x.2))
      (OrderedRing.mul_le_mul_of_nonneg_right (hw.coherent _ _ splits h fun t e => e ▸ ha.1) (by grind))
  have upper b (hb : inter (compl H) R b) : w H * M.f b ≤ M.S R := by
    have splits : Splits (· ≠ b) R :=
      ⟨⟨a0, fun e => hb.1 (e ▸ ha0.1), ha0.2⟩, ⟨b, fun x => x rfl, hb.2⟩, fun _ x y => y.1 x.1⟩
    exact le_trans
      (OrderedRing.mul_le_mul_of_nonneg_right (hw.coherent _ _ h splits fun t x e => hb.1 (e ▸ x)) (M.f_nonneg b))
      ((hw.bayes _ splits).upper M b (fpos b) (fun _ x => Classical.not_not.1 x.1) (fun _ x => x.2))
  have bounds := bounds_of_pointwise M fpos h.1 Rpos (by grind) lower upper
  simp only [Uc, eq6_ratio M _ _ ((div_pos_iff M.pos).2 Rpos)]
  rw [div_le_iff Rpos, le_div_iff ((div_pos_iff Rpos).2 (S_pos_of_nonempty M fpos h.2.1))]
  have := (div_le_iff (b := 1) (a := M.S (inter (compl H) R) * w H) Rpos).2 (by grind)
  exact ⟨bounds.1, by grind⟩

/-- By Lemma 1 those bounds are 1 and W(H | R): of all such measures, W is the most extreme. -/
theorem theorem2_extreme [DecidableEq K] (R : Hyp Θ) (w : Hyp Θ → K) (hw : RelevantAndSufficient M R w)
    (H : Hyp Θ) (h : Splits H R) :
    ∃ weight, Wc M H R = .fin weight ∧ (1 ≤ w H ∧ w H ≤ weight ∨ weight ≤ w H ∧ w H ≤ 1) := by
  have inside := S_pos_of_nonempty M fpos h.1; have outside := S_pos_of_nonempty M fpos h.2.1
  have split := S_split M H R
  have Rpos : 0 < M.S R := by grind
  have bounds := theorem2_bounds M fpos R w hw H h
  refine ⟨_, ediv_of_pos outside, ?_⟩
  simp only [Uc, eq6_ratio M _ _ ((div_pos_iff M.pos).2 Rpos)] at bounds split
  generalize M.S (inter H R) = a, M.S (inter (compl H) R) = b, M.S R = r at *
  have : r ≠ 0 := by grind
  have : b ≠ 0 := by grind
  have : r / r = 1 := by grind
  rcases (by grind : a = r ∨ b = r) with rfl | rfl
  · have : 1 / (b / a) = a / b := by grind
    grind
  · have : 1 / (b / b) = 1 := by grind
    grind

/-- Second replacement: the ratio of suprema is the only admissible measure. -/
theorem theorem2_unique (v) (hv : Admissible M v) (A B : Hyp Θ) (h : Apart A B) : v A B = M.S A / M.S B := by
  have Bpos := S_pos_of_nonempty M fpos h.2.1
  have lower a (ha : A a) : M.f a ≤ v A B * M.S B := by
    have apart : Apart (· = a) B := ⟨⟨a, rfl⟩, h.2.1, fun t e => e ▸ h.2.2 a ha⟩
    exact le_trans ((hv.bayes _ _ apart).lower M a (fun _ x => x) (fun _ x => x))
      (OrderedRing.mul_le_mul_of_nonneg_right (hv.coherent _ _ _ _ apart h (fun t e => e ▸ ha) fun _ x => x)
        (by grind))
  have upper b (hb : B b) : v A B * M.f b ≤ M.S A := by
    have apart : Apart A (· = b) := ⟨h.1, ⟨b, rfl⟩, fun t ha e => h.2.2 t ha (e ▸ hb)⟩
    exact le_trans
      (OrderedRing.mul_le_mul_of_nonneg_right (hv.coherent _ _ _ _ h apart (fun _ x => x) fun t e => e ▸ hb)
        (M.f_nonneg b))
      ((hv.bayes _ _ apart).upper M b (fpos b) (fun _ x => x) (fun _ x => x))
  have bounds := bounds_of_pointwise M fpos h.1 Bpos (M.isSup A).nonneg lower upper
  have : M.S A = v A B * M.S B := by grind
  have : M.S B ≠ 0 := by grind
  grind

end Evidence
