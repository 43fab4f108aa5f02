"""Print every speed ratio, or those of some scripts. Each runs in a process of its own.

python -m benchmarks FOLDER [SCRIPT]...
"""

import subprocess
import sys

# Each script, and the sets in FOLDER that it is run on. The others make synthetic records.
SCRIPTS = {
    "start_speed": (),
    "lime_speed": ("cameras", "products"),
    "run_speed": ("cameras", "affiliations", "nonprofits", "products", "cameras_all"),
    "cleanlab_speed": ("monitors", "products"),
    "relearn_speed": (),
    "file_speed": (),
    "report_speed": (),
    "scale": (),
    "dask_speed": (),
    "studio_speed": ("cameras",),
    "studio_load": (),
    "span_load": (),
    "push_speed": ("products",),
    "push_again_speed": (),
    "anea_speed": ("databases",),
}


def main(folder: str, chosen: list[str]) -> None:
    for script in chosen or SCRIPTS:
        print(f"== {script}", flush=True)
        arguments = [folder, *SCRIPTS[script]] if SCRIPTS[script] else []
        subprocess.run([sys.executable, "-m", f"benchmarks.{script}", *arguments], check=True)


if __name__ == "__main__":
    if len(sys.argv) < 2 or not SCRIPTS.keys() >= set(sys.argv[2:]):
        sys.exit(f"{__doc__}\nThe scripts: {' '.join(SCRIPTS)}")
    main(sys.argv[1], sys.argv[2:])
