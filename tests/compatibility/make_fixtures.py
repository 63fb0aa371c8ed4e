"""Write the fixtures in `released/`. Run it with the package of commit 199efbf on PYTHONPATH.

Usage: python tests/compatibility/make_fixtures.py OUTPUT_DIRECTORY
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from gnuradio.radar_osr import load_model, recognize
from gnuradio.radar_osr.cli import main
from gnuradio.radar_osr.radar.front_ends import FRONT_ENDS as RADAR_FRONT_ENDS
from gnuradio.radar_osr.recordings.reader import open_recording
from gnuradio.radar_osr.shortwave.front_ends import FRONT_ENDS as SHORTWAVE_FRONT_ENDS

ENROLLMENT_OPTIONS = {
    "radar": "--classes NLFM P4 --count 40 --snr 5 15",
    "shortwave": "--domain shortwave --classes OLIVIA --count 4 --seconds 15",
}
INPUT_OPTIONS = {
    "radar": "--classes SCF LFM SFM EQFM DLFM MLFM BFSK QFSK BPSK FRANK LFM-BPSK NLFM P4 COSTAS "
    "--count 14 --duty 0.6 --seed 2",
    "shortwave": "--domain shortwave --classes RTTY OLIVIA HFDL --count 3 --seconds 4 --seed 2",
}


def simulate_recording(path, options):
    assert main(["simulate", "--output", str(path), *options.split()]) == 0
    return f"{path}.sigmf-meta"


def compute_golden_features(domain, samples, annotation):
    """Return the arrays of each front end for one signal, keyed `<front end>.<array>`."""
    signal = samples[annotation.start : annotation.start + annotation.count]
    if domain == "radar":
        cases = {"complex": signal, "real": signal.real.copy(), "short": signal[:40]}
    else:
        cases = {"audio": signal[: 3 * 9600]}
    arrays = {f"{case}.samples": values for case, values in cases.items()}
    front_ends = RADAR_FRONT_ENDS if domain == "radar" else SHORTWAVE_FRONT_ENDS
    for name, front_end in front_ends.items():
        for case, values in cases.items():
            prepared = front_end.prepare({"samples": values})
            arrays |= {f"{case}.{name}.{key}": prepared[key] for key in front_end.shapes}
    return arrays


def write_fixtures(domain, output_directory, scratch_directory):
    examples = simulate_recording(scratch_directory / domain, ENROLLMENT_OPTIONS[domain])
    model_path = output_directory / f"{domain}-enrolled.safetensors"
    assert main(["enroll", examples, "--model", domain, "--output", str(model_path)]) == 0

    recording = open_recording(
        simulate_recording(scratch_directory / f"{domain}-input", INPUT_OPTIONS[domain])
    )
    samples = recording.read(0, recording.sample_count)
    rate_hz = 200e6 if domain == "radar" else 9600
    records = recognize(samples, rate_hz, model=load_model(model_path, device="cpu"))
    lines = [json.dumps(record) + "\n" for record in records]
    (output_directory / f"{domain}-records.jsonl").write_text("".join(lines))
    np.savez_compressed(output_directory / f"{domain}-input.npz", samples=samples, rate_hz=rate_hz)

    annotation = recording.annotations[10 if domain == "radar" else 2]
    features = compute_golden_features(domain, samples, annotation)
    np.savez_compressed(output_directory / f"{domain}-features.npz", **features)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for domain_name in ENROLLMENT_OPTIONS:
            write_fixtures(domain_name, Path(sys.argv[1]), Path(scratch))
