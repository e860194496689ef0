"""Check every link of the loop by trying it, and mend those that are safe to mend. No model is called."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from memvault.api.doctor.agents import agent_checks
from memvault.api.doctor.project import ProjectChecks
from memvault.api.doctor.trouble import FAILED, OK, WARNING, TroubleError
from memvault.api.project import Project
from memvault.errors import MemvaultError
from memvault.system import log

__all__ = ["FAILED", "OK", "WARNING", "Check", "diagnose"]


class Check(NamedTuple):
    """How one part stands. When it isn't `ok`, `detail` gives the cause and then the next step."""

    name: str
    state: str
    detail: str
    fixable: bool = False
    fixed: bool = False


def diagnose(project: Project, *, fix: bool = False) -> Iterator[Check]:
    """Each check, as it finishes. With `fix`, one that can be mended safely is, and is then run again."""
    own = ProjectChecks(project)
    for name, check in own.basic().items():
        yield (found := _run(project, name, check, fix))
        if found.state == FAILED:
            return  # all the others would fail for the same reason
    for name, check in {"project": own.vaults, **agent_checks(project), **own.parts()}.items():
        yield _run(project, name, check, fix)


def _run(project: Project, name: str, check: Callable[[], str], fix: bool) -> Check:
    try:
        try:
            return Check(name, OK, check())
        except TroubleError as trouble:
            if not (fix and trouble.fix):
                return Check(name, trouble.state, str(trouble), fixable=trouble.fix is not None)
            trouble.fix()
        again = _run(project, name, check, False)
        return again._replace(fixable=False, fixed=again.state == OK)
    except MemvaultError as error:
        return Check(name, FAILED, str(error))
    except OSError as error:
        return Check(name, FAILED, f"{error}: check that it exists and is yours to write")
    except Exception as error:  # people come here after a crash, and the other checks may show why
        place = log.failure(project.store.home, "a check failed", error)
        return Check(name, FAILED, f"it raised {type(error).__name__}: report it with the details in {place}")
