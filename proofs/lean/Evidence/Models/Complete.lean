import Evidence.Suprema
/-! # Every bounded likelihood is a model, in a field with suprema such as the real numbers -/
open Lean.Grind Std
namespace Evidence
variable {K : Type} [Field K] [LE K] [LT K] [LawfulOrderLT K] [IsLinearOrder K] [OrderedRing K]
variable {Θ : Type}

/-- Suprema on all sets and one point of positive likelihood are all that a `Model` needs. -/
noncomputable def Model.ofSuprema (f : Θ → K) (nonneg : ∀ t, 0 ≤ f t) (suprema : ∀ A, ∃ s, IsSup f A s)
    (t : Θ) (pos : 0 < f t) : Model Θ K where
  f := f
  f_nonneg := nonneg
  S A := Classical.choose (suprema A)
  isSup A := Classical.choose_spec (suprema A)
  pos := by have := (Classical.choose_spec (suprema univ)).upper t trivial; grind

/-- The least-upper-bound property. Core Lean has no real numbers, so no instance is given. -/
def Complete (K : Type) [LE K] : Prop := ∀ X : K → Prop, (∃ x, X x) → (∃ b, ∀ x, X x → x ≤ b) →
  ∃ s, (∀ x, X x → x ≤ s) ∧ ∀ b, (∀ x, X x → x ≤ b) → s ≤ b

theorem Complete.suprema (complete : Complete K) (f : Θ → K) (bound : K) (bounded : ∀ t, f t ≤ bound)
    (A : Hyp Θ) : ∃ s, IsSup f A s := by
  obtain ⟨s, upper, least⟩ := complete (fun x => x = 0 ∨ ∃ t, A t ∧ x = f t) ⟨0, .inl rfl⟩ (by
    by_cases 0 ≤ bound
    · exact ⟨bound, by grind⟩
    · exact ⟨0, by grind⟩)
  exact ⟨s, upper 0 (.inl rfl), fun t ht => upper _ (.inr ⟨t, ht, rfl⟩), fun b _ _ => least b (by grind)⟩

end Evidence
