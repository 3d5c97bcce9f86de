import Evidence.Models.Complete
/-! # An infinite model whose supremum is not attained: f(n) = (n + 1) / (n + 2) on the natural numbers -/
namespace Evidence

def rise (n : Nat) : Rat := (n + 1) / (n + 2)

theorem rise_pos (n : Nat) : 0 < rise n := by
  have : (0 : Rat) ≤ n := Rat.natCast_nonneg
  exact (div_pos_iff (by grind)).2 (by grind)

theorem rise_le_iff (n : Nat) (b : Rat) : rise n ≤ b ↔ (1 - b) * (n + 2) ≤ 1 := by
  have : (0 : Rat) ≤ n := Rat.natCast_nonneg
  rw [rise, div_le_iff (by grind)]; grind

theorem rise_mono {m n : Nat} (h : m ≤ n) : rise m ≤ rise n := by
  have : (0 : Rat) ≤ m := Rat.natCast_nonneg
  have := Rat.natCast_le_natCast.2 h
  have := div_le_div (a := (1 : Rat)) (b := 1) (c := n + 2) (d := m + 2) (by grind) (by grind) (by grind) (by grind)
  have gap (k : Nat) : rise k = 1 - 1 / (k + 2) := by
    have : (0 : Rat) ≤ k := Rat.natCast_nonneg
    have : (k : Rat) + 2 ≠ 0 := by grind
    unfold rise; grind
  rw [gap, gap]; grind

theorem rise_approaches (b : Rat) (h : b < 1) : ∃ n, b < rise n := by
  let n := (1 / (1 - b)).ceil.toNat
  have large : 1 / (1 - b) ≤ (n : Rat) :=
    Rat.le_trans Rat.le_ceil (Rat.intCast_le_intCast.2 (Int.self_le_toNat _))
  have := (div_le_iff (by grind)).1 large
  exact ⟨n, by have := rise_le_iff n b; grind⟩

theorem greatest_below (A : Hyp Nat) (N : Nat) :
    (∃ n, A n) → (∀ n, A n → n < N) → ∃ m, A m ∧ ∀ n, A n → n ≤ m := by
  induction N with
  | zero => grind
  | succ N ih =>
    intro some below
    by_cases h : A N
    · exact ⟨N, h, by grind⟩
    · exact ih some (by grind)

theorem rise_suprema (A : Hyp Nat) : ∃ s, IsSup rise A s := by
  by_cases some : ∃ n, A n
  case neg => exact ⟨0, by decide, by grind, fun _ h _ => h⟩
  by_cases bounded : ∃ N, ∀ n, A n → n < N
  · obtain ⟨m, hm, greatest⟩ := bounded.elim fun N => greatest_below A N some
    exact ⟨rise m, Rat.le_of_lt (rise_pos m), fun n hn => rise_mono (greatest n hn), fun b _ hb => hb m hm⟩
  · refine ⟨1, by decide, fun n _ => (rise_le_iff n 1).2 (by grind), fun b _ hb => Rat.not_lt.1 fun small => ?_⟩
    obtain ⟨N, hN⟩ := rise_approaches b small
    exact bounded ⟨N, fun n hn => Nat.not_le.1 fun h => by have := rise_mono h; have := hb n hn; grind⟩

noncomputable def rising : Model Nat Rat :=
  .ofSuprema rise (fun n => Rat.le_of_lt (rise_pos n)) rise_suprema 0 (rise_pos 0)

theorem rising_unattained (n : Nat) : rising.f n < rising.S univ := by
  obtain ⟨m, hm⟩ := rise_approaches (rise n) (by
    have : (0 : Rat) ≤ n := Rat.natCast_nonneg
    have := le_div_iff (b := (1 : Rat)) (a := (n : Rat) + 1) (c := (n : Rat) + 2) (by grind)
    unfold rise; grind)
  have : rise m ≤ rising.S univ := (rising.isSup univ).upper m trivial
  show rise n < _; grind

end Evidence
