"""Training, export and evaluation on a PC. Runs from a checkout."""

import sys
from types import TracebackType

_TRAINING_LIBRARIES = ("torch", "litert_torch", "ai_edge_quantizer")
_usual_hook = sys.excepthook


def _explain_missing_library(
    kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    if not isinstance(error, ModuleNotFoundError) or not error.name or error.name.startswith("tools"):
        return _usual_hook(kind, error, trace)
    extra = "train" if error.name.startswith(_TRAINING_LIBRARIES) else "evaluate"
    print(f"{error.name} is missing; in the checkout, run: pip install '.[{extra}]'", file=sys.stderr)


sys.excepthook = _explain_missing_library
