import Evidence.Arithmetic
/-! # Facts about suprema that the claims share -/
open Lean.Grind Std
namespace Evidence
variable {K : Type} [Field K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]
variable {Θ ι : Type}

theorem IsSup.div {g : ι → K} {A s} (h : IsSup g A s) {c : K} (hc : 0 < c) :
    IsSup (fun i => g i / c) A (s / c) where
  nonneg := div_nonneg h.nonneg hc
  upper t ht := div_le_iff hc |>.2 <| by have := h.upper t ht; have : s / c * c = s := (by grind); grind
  least b hb hu := (div_le_iff hc).2 <| h.least _ (OrderedRing.mul_nonneg hb (by grind))
    fun t ht => (div_le_iff hc).1 (hu t ht)

theorem IsSup.unique {g : ι → K} {A s s'} (h : IsSup g A s) (h' : IsSup g A s') : s = s' := by
  have := h.least s' h'.nonneg h'.upper; have := h'.least s h.nonneg h.upper; grind

theorem inter_univ (A : Hyp Θ) : inter A univ = A := by
  funext t; simp [inter, univ]

variable (M : Model Θ K)

theorem S_mono {A B : Hyp Θ} (h : Sub A B) : M.S A ≤ M.S B :=
  (M.isSup A).least _ (M.isSup B).nonneg fun t ht => (M.isSup B).upper t (h t ht)

theorem S_of_empty {A : Hyp Θ} (h : ∀ t, ¬ A t) : M.S A = 0 :=
  (M.isSup A).unique ⟨by grind, by grind, fun _ hb _ => hb⟩

theorem S_union {F : ι → Hyp Θ} {H : Hyp Θ} (h : IsUnion F H) : IsSup (fun i => M.S (F i)) univ (M.S H) where
  nonneg := (M.isSup H).nonneg
  upper i _ := S_mono M fun t ht => (h t).2 ⟨i, ht⟩
  least b hb hu := (M.isSup H).least b hb fun t ht => by
    obtain ⟨i, hi⟩ := (h t).1 ht
    have := (M.isSup (F i)).upper t hi; have := hu i trivial; grind

theorem S_pos {R : Hyp Θ} (h : 0 < L M R) : 0 < M.S R := (div_pos_iff M.pos).1 h

theorem S_pos_of_nonempty (fpos : ∀ t, 0 < M.f t) {A : Hyp Θ} : (∃ t, A t) → 0 < M.S A := fun ⟨t, ht⟩ => by
  have := (M.isSup A).upper t ht; have := fpos t; grind

/-- The supremum on `R` is the larger of those inside and outside `H`. -/
theorem S_split (H R : Hyp Θ) :
    let a := M.S (inter H R); let b := M.S (inter (compl H) R)
    0 ≤ a ∧ 0 ≤ b ∧ a ≤ M.S R ∧ b ≤ M.S R ∧ (M.S R ≤ a ∨ M.S R ≤ b) := by
  intro a b
  have A := M.isSup (inter H R); have B := M.isSup (inter (compl H) R)
  refine ⟨A.nonneg, B.nonneg, S_mono M fun _ h => h.2, S_mono M fun _ h => h.2, ?_⟩
  by_cases hab : a ≤ b
  · refine .inr ((M.isSup R).least _ B.nonneg fun t ht => ?_)
    have := A.upper t; have := B.upper t; grind [inter, compl]
  · refine .inl ((M.isSup R).least _ A.nonneg fun t ht => ?_)
    have := A.upper t; have := B.upper t; grind [inter, compl]

/-- A ratio of means is at least the likelihood of a single point against the supremum of any wider opponent. -/
theorem RatioOfMeans.lower {A B C : Hyp Θ} {x : K} (h : RatioOfMeans M A B x) (a : Θ) (hA : Sub A (· = a))
    (hB : Sub B C) : M.f a ≤ x * M.S C := by
  obtain ⟨m, n, hm, hn, npos, rfl⟩ := h
  have wider : n ≤ M.S C := le_trans hn.2 (S_mono M hB)
  exact (div_le_iff (by grind)).1 <|
    div_le_div (M.f_nonneg a) (hm.1 _ fun t ht => by have := hA t ht; grind) npos wider

/-- And at most the supremum of any wider hypothesis against a single point. -/
theorem RatioOfMeans.upper {A B C : Hyp Θ} {x : K} (h : RatioOfMeans M A B x) (b : Θ) (fb : 0 < M.f b)
    (hB : Sub B (· = b)) (hA : Sub A C) : x * M.f b ≤ M.S C := by
  obtain ⟨m, n, hm, hn, _, rfl⟩ := h
  exact (le_div_iff fb).1 <| div_le_div (hm.1 0 fun t _ => M.f_nonneg t) (le_trans hm.2 (S_mono M hA)) fb
    (hn.1 _ fun t ht => by have := hB t ht; grind)

/-- Bounds on `x` at each point of `A` and of `B` pass to their suprema. -/
theorem bounds_of_pointwise (fpos : ∀ t, 0 < M.f t) {A B : Hyp Θ} {x p q : K} (hA : ∃ t, A t) (hp : 0 < p)
    (hq : 0 ≤ q) (lower : ∀ a, A a → M.f a ≤ x * p) (upper : ∀ b, B b → x * M.f b ≤ q) :
    M.S A ≤ x * p ∧ M.S B * x ≤ q := by
  obtain ⟨a, ha⟩ := hA
  have prod : 0 < x * p := by have := lower a ha; have := fpos a; grind
  have xpos : 0 < x := by have := OrderedRing.mul_pos_iff (a := x) (b := p); grind
  exact ⟨(M.isSup A).least _ (by grind) lower, (le_div_iff xpos).1 <| (M.isSup B).least _ (div_nonneg hq xpos)
    fun b hb => (le_div_iff xpos).2 (by have := upper b hb; grind)⟩

end Evidence
