"""Draw the gallery's pictures into a folder.

python examples/gallery_pictures.py examples/gallery
"""

import sys
from pathlib import Path

from exactev import models
from exactev.problems import read_table

sleep, kicks, flights, failures = (
    read_table(Path(__file__).parent / "gallery" / f"{name}.csv")
    for name in ("sleep", "horse-kicks", "shuttle", "air-conditioning")
)
first, second = (sleep.select("group", drug)["extra"] for drug in (1, 2))
shuttle = models.logistic(flights["failed"], {"temperature": flights["temperature"]})
pictures = {
    "sleep": models.paired(second, first).plot("mu > 0", of="mu"),
    "horse-kicks": models.poisson(kicks["deaths"], counts=kicks["years"]).plot(),
    "shuttle": shuttle.plot("temperature < 0", of="temperature"),
    "air-conditioning": models.weibull(failures["hours"]).plot("shape < 1"),
}
for name, ax in pictures.items():
    ax.figure.savefig(Path(sys.argv[1] if len(sys.argv) > 1 else ".") / f"{name}.png", dpi=100)
