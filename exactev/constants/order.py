"""Signs and comparisons of constants, with every means of settling a tie."""

from exactev.constants.closed_roots import with_closed_roots
from exactev.constants.embeddings import relate_algebraics, relate_radicals
from exactev.constants.symmetries import relate_fibres, relate_roots
from exactev.constants.ties import Order, relate_angles

ORDER = Order(
    (
        relate_angles,
        relate_roots,
        relate_fibres,
        relate_algebraics,
        with_closed_roots,
        relate_algebraics,
        relate_radicals,
    )
)
sign, compare, proved_zero = ORDER.sign, ORDER.compare, ORDER.proved_zero
settle_maxima, log_of_size = ORDER.settle_maxima, ORDER.log_of_size
