"""The radar classes by label: the paper's eleven, and those that the model `radar` adds."""

from functools import partial

from . import frequency_keying, frequency_modulation, multicarrier, phase_coding
from .base import Builder

PAPER_BUILDERS: dict[str, Builder] = {
    "SCF": frequency_modulation.build_scf,
    "LFM": frequency_modulation.build_lfm,
    "SFM": frequency_modulation.build_sfm,
    "EQFM": frequency_modulation.build_eqfm,
    "DLFM": frequency_modulation.build_dlfm,
    "MLFM": frequency_modulation.build_mlfm,
    "BFSK": frequency_keying.build_bfsk,
    "QFSK": frequency_keying.build_qfsk,
    "BPSK": phase_coding.build_bpsk,
    "FRANK": phase_coding.build_frank,
    "LFM-BPSK": phase_coding.build_lfm_bpsk,
}
ADDED_BUILDERS: dict[str, Builder] = {
    "NLFM": frequency_modulation.build_nlfm,
    "HOPPING": frequency_keying.build_hopping,
    "STEPPED": frequency_keying.build_stepped,
    "POLYPHASE": phase_coding.build_polyphase,
    "POLYTIME": phase_coding.build_polytime,
    "QPSK": phase_coding.build_qpsk,
    "FMCW": frequency_modulation.build_fmcw,
    "OFDM": multicarrier.build_ofdm,
}
CLASS_BUILDERS = PAPER_BUILDERS | ADDED_BUILDERS

PAPER_CLASSES = tuple(PAPER_BUILDERS)
ADDED_CLASSES = tuple(ADDED_BUILDERS)
MODEL_CLASSES = tuple(CLASS_BUILDERS)

VARIANT_BUILDERS: dict[str, Builder] = {
    "HFM": partial(
        frequency_modulation.build_nlfm, shapes=(frequency_modulation.draw_hyperbolic_shape,)
    ),
    "SAWTOOTH": partial(frequency_modulation.build_fmcw, triangle_probability=0),
    "COSTAS": frequency_keying.build_costas,
    **{
        name: partial(phase_coding.build_polyphase, names=(name,))
        for name in ("P1", "P2", "P3", "P4")
    },
}
"""Single members of NLFM, FMCW, HOPPING and POLYPHASE, which the simulator accepts by name."""
