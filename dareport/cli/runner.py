"""`dareport run`: execute notebooks with papermill, as many at once as there are cores."""

import contextlib
import logging
import os
import subprocess
import tempfile
import time
from argparse import Namespace
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from threading import Thread
from typing import Any

import nbformat
import papermill
import psutil
from joblib import cpu_count
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from papermill.engines import NBClientEngine

from dareport.cli.kernels import ENCRYPTED, KERNEL, OwnKernelManager
from dareport.cli.parameters import KERNELSPEC, declared_parameters, suggestion, typed_parameters
from dareport.locations import results_folder
from dareport.saving import KEPT, check_outputs, check_results_folder, write_output
from dareport.series import (
    read_notebook,
    reads_corpora,
    running_order,
    series,
    start_rank,
    why_skipped,
)
from lib._numerics.parallel import MAX_JOBS
from lib.errors import InputError

log = logging.getLogger(__name__)

DEFAULT_OUT = "build"
KILL_SECONDS = 3


@dataclass
class Job:
    """A notebook, the parameters that replace its own, and where its executed copy goes."""

    path: Path
    notebook: nbformat.NotebookNode
    parameters: dict[str, Any]
    output: Path


def find_notebook(name: str) -> Path:
    """The notebook at this path, or the report's with this number or name."""
    if name.endswith(".ipynb") and Path(name).is_file():
        return Path(name)
    for path in series():
        if name.zfill(2) in (path.name[:2], path.stem, path.name):
            return path
    raise InputError(f"No notebook {name!r}. {suggestion(name, [p.stem for p in series()])}")


def _plan(paths: list[Path], options: Namespace) -> list[Job]:
    """Only what the command line sets replaces a notebook's own parameters."""
    notebooks = {path: read_notebook(path) for path in paths}
    declared = {path: declared_parameters(notebook) for path, notebook in notebooks.items()}
    defaults = {name: value for each in declared.values() for name, value in each.items()}
    given: dict[str, Any] = {"quick": True} if options.quick else {}
    given |= typed_parameters(options.parameters, defaults)
    out = given.pop("out_dir", options.out)
    jobs = []
    for path, own in declared.items():
        chosen = Path(out).expanduser().absolute() if out else own.get("out_dir")
        folder = results_folder(chosen or DEFAULT_OUT)
        # Absolute, so that the executed copy writes to the same place when it is run again.
        values = given | ({"out_dir": str(folder)} if chosen else {})
        parameters = {name: value for name, value in values.items() if name in own}
        if folder.is_relative_to(Path.cwd()):
            folder = folder.relative_to(Path.cwd())
        jobs.append(Job(path, notebooks[path], parameters, folder / path.name))
    return jobs


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2]


def _run_cells(notebook: nbformat.NotebookNode, name: str, timeout: int) -> str | None:
    """Execute a notebook in place, and say why if it stops early."""
    with tempfile.TemporaryFile() as last_words:

        class Manager(OwnKernelManager):
            async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
                # A cell's output is in the notebook. This is only a dying kernel's.
                streams = {"stdout": subprocess.DEVNULL, "stderr": last_words}
                await super().start_kernel(**options, **streams)

        try:
            NBClientEngine.execute_notebook(
                notebook,
                KERNEL,
                execution_timeout=timeout,
                progress_bar={"desc": name, "leave": False, "disable": None},
                kernel_manager_class=Manager,
                config=ENCRYPTED,
                extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
            )
        except CellTimeoutError:
            return f"it timed out after {timeout} s (see --timeout)"
        except DeadKernelError:
            return "the kernel died: it crashed, was stopped, or ran out of memory (try --quick)"
        except RuntimeError as error:  # what jupyter_client raises for a kernel that never answers
            last_words.seek(0)
            cause = _last_line(last_words.read().decode("utf-8", "replace")) or error
            return f"the kernel died as it started: {cause}"
    for cell in notebook.cells:
        if cell.metadata.papermill.exception:
            errors = [f"{o.ename}: {o.evalue}" for o in cell.outputs if o.output_type == "error"]
            return " ".join(" ".join(errors[-1:]).split()) or "it raised an error"
    return None


def _execute(job: Job, timeout: int) -> str | None:
    """Run one notebook and write it, finished or not; on failure, say where and why."""
    log.info("Running %s", job.path.name)
    start = time.monotonic()
    job.notebook.metadata.kernelspec = KERNELSPEC
    notebook = papermill.execute_notebook(job.notebook, None, job.parameters, prepare_only=True)
    notebook.metadata.papermill.input_path = job.path.name
    why = _run_cells(notebook, job.path.stem, timeout)
    job.output = write_output(job.output, nbformat.writes(notebook).encode("utf-8"))
    code = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    for output in (o for cell in code for o in cell.outputs if o.get("name") == "stderr"):
        for line in output.text.splitlines():
            if line.startswith(KEPT):
                log.warning("%s", line)
    if not why:
        log.info("Finished %s in %.0f s", job.path.name, time.monotonic() - start)
        return None
    started = sum(bool(cell.metadata.papermill.start_time) for cell in code)
    where = f" in cell [{started}] of {job.output}" if started else ""
    return f"{job.path.name} failed{where}: {why}"


def _kill_kernels() -> None:
    kernels = psutil.Process().children(recursive=True)
    for kernel in kernels:
        with contextlib.suppress(psutil.NoSuchProcess):
            kernel.kill()
    psutil.wait_procs(kernels, timeout=KILL_SECONDS)


def _in_order(execute: Callable[[Path], str | None], order: TopologicalSorter[Path]) -> list[str]:
    """Whenever a core is free, start the costliest notebook that waits for no other."""
    n_workers = min(cpu_count(), MAX_JOBS)
    pool = ThreadPoolExecutor(n_workers)
    running: dict[Future[str | None], Path] = {}
    ready: list[Path] = []
    failures = []
    try:
        while order.is_active():
            ready = sorted([*ready, *order.get_ready()], key=start_rank)
            while ready and len(running) < n_workers:
                path = ready.pop(0)
                running[pool.submit(execute, path)] = path
            # On Windows, Ctrl-C does not end a wait that has no time limit.
            for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                order.done(running.pop(future))
                failures.append(future.result())
    except BaseException:
        logging.disable()  # the kernels' deaths are no news
        _kill_kernels()
        raise
    pool.shutdown()
    return sorted(filter(None, failures))


def _needs_corpora(job: Job) -> bool:
    code = "\n".join(cell.source for cell in job.notebook.cells if cell.cell_type == "code")
    return job.path in series() and reads_corpora(code) and not job.parameters.get("source")


def _fetch_corpora(jobs: list[Job]) -> None:
    """Fetch once, in view of the user, and hold every kernel to the same edition."""
    if any(map(_needs_corpora, jobs)):
        from lib.editions import EDITION_VARIABLE, load_edition  # slow to import

        edition = load_edition()
        os.environ[EDITION_VARIABLE] = edition.name
        # While the first kernel starts, an idle core parses the paper's domains into the cache.
        Thread(target=lambda: list(map(edition.domain, ("wsj", "medline")))).start()


def run(options: Namespace) -> None:
    """Execute the chosen notebooks into their output folder."""
    paths = list(dict.fromkeys(map(find_notebook, options.notebooks))) or series()
    logging.getLogger("papermill").setLevel(logging.CRITICAL)  # a failure is told once, by us
    planned = _plan(paths, options)
    check_outputs([job.output for job in planned], [*paths, *series()])
    for folder in {job.output.parent for job in planned}:
        check_results_folder(folder)
    jobs = {}
    for job in planned:
        if reason := why_skipped(job.path):
            log.warning("%s", reason)
        else:
            jobs[job.path] = job
    if not jobs:
        return
    order = running_order({path: job.notebook for path, job in jobs.items()})
    _fetch_corpora(list(jobs.values()))
    if len(jobs) > 1:
        os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    if failures := _in_order(lambda path: _execute(jobs[path], options.timeout), order):
        raise InputError("\n".join(failures))
    first = next(iter(jobs.values())).output
    print(f"Done. Read it with: jupyter lab {first}")
    print(f"Tables are in {first.parent / 'data'} and figures in {first.parent / 'figures'}.")
