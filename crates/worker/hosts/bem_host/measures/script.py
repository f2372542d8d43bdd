"""A loaded measure, whatever its language."""

from __future__ import annotations

import abc
import contextlib
import difflib
import importlib.util
import inspect
import linecache
import site
import sys
import traceback
from pathlib import Path
from typing import Any, Iterator

import openstudio

from ..bridge.process import Ruby
from ..guards import real_cause
from ..protocol import Refusal

TYPES = ("ModelMeasure", "EnergyPlusMeasure", "ReportingMeasure")
NO_CLASS = f"defines no measure: it needs a class that inherits from one of {', '.join(TYPES)}."


class Script(abc.ABC):
    """Its methods raise `Refusal`, with the file and the line, for whatever the measure raises."""

    language: str
    class_name: str
    measure_type: str

    @abc.abstractmethod
    def call(self, method: str, *arguments: Any) -> Any:
        """Call one of the measure's methods."""

    @abc.abstractmethod
    def check_syntax(self, path: Path) -> None:
        """Parse another file of the measure, without running it."""

    @abc.abstractmethod
    def close(self) -> None:
        """Leave nothing for the next measure to meet."""


def is_ruby(folder: Path) -> bool:
    """Tell a measure's language. As for the SDK, Ruby wins where both scripts are there."""
    return (folder / "measure.rb").exists()


def load(folder: Path) -> contextlib.closing[Script]:
    """Run a measure's script, and make its measure."""
    return contextlib.closing(RubyScript(folder) if is_ruby(folder) else PythonScript(folder))


class RubyScript(Script):
    """Each has a Ruby process of its own."""

    language = "Ruby"

    def __init__(self, folder: Path) -> None:
        self.ruby = Ruby()
        found = self.ruby.command("load_measure", str(folder))
        if found is None:
            raise Refusal(f"measure.rb {NO_CLASS}")
        self.class_name, self.measure_type = found

    def call(self, method: str, *arguments: Any) -> Any:
        return self.ruby.command("call_measure", method, *arguments)

    def check_syntax(self, path: Path) -> None:
        if path.suffix == ".rb":
            self.ruby.command("check_syntax", str(path))

    def close(self) -> None:
        self.ruby.close()


class PythonScript(Script):
    """It runs in this process."""

    language = "Python"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        allow_imports_from(folder)
        with explained(folder):
            module = import_file(folder / "measure.py")
            bases = {name: getattr(openstudio.measure, name) for name in TYPES}
            found = [
                (member, name)
                for member in vars(module).values()
                for name, base in bases.items()
                if isinstance(member, type) and issubclass(member, base)
                if member.__module__ == module.__name__
            ]
            if not found:
                raise Refusal(f"measure.py {NO_CLASS}")
            own, self.measure_type = found[-1]
            self.class_name, self.measure = own.__name__, own()

    def call(self, method: str, *arguments: Any) -> Any:
        with explained(self.folder):
            bound = getattr(self.measure, method)
            takes_none = method == "arguments" and not inspect.signature(bound).parameters
            return bound() if takes_none else bound(*arguments)

    def check_syntax(self, path: Path) -> None:
        if path.suffix == ".py":
            with explained(self.folder):
                compile(path.read_bytes(), str(path), "exec", dont_inherit=True)

    def close(self) -> None:
        # Many measures have a package named `resources`.
        for name, module in list(sys.modules.items()):
            places = [vars(module).get("__file__"), *vars(module).get("__path__", [])]
            if any(self.folder in Path(place).parents for place in places if place):
                del sys.modules[name]
        sys.path[:] = [entry for entry in sys.path if entry != str(self.folder)]


def allow_imports_from(folder: Path) -> None:
    """Open the measure's folder to `import`, and the packages installed on the worker."""
    sys.path.insert(0, str(folder))
    for packages in site.getsitepackages():
        site.addsitedir(packages)


def import_file(path: Path) -> Any:
    """Run a file as a module."""
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = sys.modules[path.stem] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def explain(raised: BaseException, folder: Path) -> str:
    """Say what went wrong, and at which of the measure's own lines."""
    error = real_cause(raised)
    frames = [
        (frame.filename, frame.lineno) for frame in traceback.extract_tb(raised.__traceback__)
    ]
    what, message = type(error).__name__, str(error)
    if isinstance(error, SyntaxError):
        frames.append((error.filename or "", error.lineno))
        what, message = "Syntax error", f"{error.msg}: {(error.text or '').strip()}"
    elif isinstance(error, ModuleNotFoundError):
        message += ". Install it for the worker's Python, or put it in the measure's folder."
    own = [(name, line) for name, line in frames if folder in Path(name).parents]
    if not own:
        return f"{what}: {message}".replace(f"{folder}/", "")
    name, line = own[-1]
    # Whoever gave only the body of the run method cannot count the file's lines.
    code = "" if isinstance(error, SyntaxError) else linecache.getline(name, line or 0).strip()
    message += f", in `{code[:200]}`" if code else ""
    return f"{what} at {name}:{line}: {message}{advice(error)}".replace(f"{folder}/", "")


def advice(error: BaseException) -> str:
    """Help with the two usual mistakes: a guessed name, and an optional taken for its value."""
    if isinstance(error, (AttributeError, TypeError)) and "'Optional" in str(error):
        return ". An optional gives its value with get(), if it is_initialized()"
    # Python names the object and the attribute from 3.10 on.
    wrong = getattr(error, "name", None) if isinstance(error, AttributeError) else None
    near = difflib.get_close_matches(wrong, dir(getattr(error, "obj", None)), 2) if wrong else []
    return f". Did you mean {' or '.join(near)}" if near else ""


@contextlib.contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn whatever a measure raises, an exit too, into a refusal."""
    try:
        yield
    except Refusal:
        raise
    except BaseException as error:
        raise Refusal(explain(error, folder)) from None
