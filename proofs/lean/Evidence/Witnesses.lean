import Evidence.Claims.Coherence
import Evidence.Claims.LikelihoodSet
import Evidence.Claims.Possibility
import Evidence.Claims.Theorem2
import Evidence.Models.Rising
/-!
# Each claim, applied to a concrete model

A theorem whose assumptions contradict each other is true and empty. Here every assumption of every claim is met, on
an infinite model with an unattained supremum. `Audit.lean` demands one witness for each claim, under its name.
-/
set_option linter.defProp false
namespace Evidence.Witness

def point (i : Nat) : Hyp Nat := (· = i)
def even : Hyp Nat := (· % 2 = 0)
def positive : Hyp Nat := (0 < ·)

theorem likely {A : Hyp Nat} (h : ∃ t, A t) : 0 < L rising A :=
  (div_pos_iff rising.pos).2 (S_pos_of_nonempty rising rise_pos h)
theorem positive_likely : 0 < L rising positive := likely ⟨1, Nat.one_pos⟩
theorem point_likely (i : Nat) : 0 < L rising (point i) := likely ⟨i, rfl⟩
theorem points_cover (t : Nat) : ∃ i, point i t := ⟨t, rfl⟩
theorem even_union : IsUnion (fun i => point (2 * i)) even :=
  fun t => ⟨fun h => ⟨t / 2, by grind [point, even]⟩, by grind [point, even]⟩
theorem even_splits : Splits even positive :=
  ⟨⟨2, rfl, Nat.two_pos⟩, ⟨1, Nat.one_ne_zero, Nat.one_pos⟩, fun _ x y => y.1 x.1⟩

def likeliness_range := Evidence.likeliness_range rising even
def possibility := Evidence.possibility rising _ _ even_union
def necessity := Evidence.necessity rising (fun i => compl (point (2 * i))) (compl even)
  (by intro t; simp [compl, even_union t])
def eq5 := Evidence.eq5 rising even (point 3) _ positive_likely
def eq6_ratio := Evidence.eq6_ratio rising even _ positive_likely
def eq6_union := Evidence.eq6_union rising _ _ _ positive_likely even_union
def eq7 := Evidence.eq7 rising point even points_cover point_likely
def eq8 := Evidence.eq8 rising even _ positive_likely
def eq9_repaired := Evidence.eq9_repaired rising point even points_cover point_likely
def lemma1 := Evidence.lemma1 rising even _ positive_likely
def reciprocity := Evidence.reciprocity rising even (point 3)
def coherence := Evidence.coherence rising (point 2) even _ positive_likely (by grind [Sub, inter, point, even])
def eq12_unsatisfiable := Evidence.eq12_unsatisfiable (K := Rat) 1 0 Nat.one_ne_zero
def eq13_unsatisfiable := Evidence.eq13_unsatisfiable (K := Rat) positive 1 2 Nat.one_pos Nat.two_pos (by decide)
def likelihoodSet_weight := Evidence.likelihoodSet_weight rising (3 / 2) (by decide +kernel)
def weight_admissible := Evidence.weight_admissible rising rise_pos
def weight_relevant_and_sufficient := Evidence.weight_relevant_and_sufficient rising rise_pos positive
def theorem2_bounds := Evidence.theorem2_bounds rising rise_pos _ _ weight_relevant_and_sufficient _ even_splits
def theorem2_extreme := Evidence.theorem2_extreme rising rise_pos _ _ weight_relevant_and_sufficient _ even_splits
def theorem2_unique := Evidence.theorem2_unique rising rise_pos _ weight_admissible _ _ even_splits

end Evidence.Witness
