"""Play a good night and a bad one, with real processes and a scripted agent."""

import tempfile
from pathlib import Path

from demo import nights


def main() -> None:
    for title, play in (("A good night", nights.good), ("A bad night", nights.bad)):
        print(f"\n{title}\n")
        with tempfile.TemporaryDirectory() as folder, nights.system(Path(folder)) as system:
            night = play(system)
        print(f"\n{night.polls} polls woke the model {len(night.wake_ups)} times.")


if __name__ == "__main__":
    main()
