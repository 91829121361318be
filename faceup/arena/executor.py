"""Running independent shards of work: in this process, on local cores or on a Dask cluster.

joblib would do neither job: it kills its workers on Ctrl-C, leaves them behind when its own
process is killed, and sends the function, with any weights, again with every batch.
"""

import _thread
import atexit
import ctypes
import gc
import logging
import os
import signal
import sys
import tempfile
import threading
import uuid
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, as_completed, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from multiprocessing import Pipe, connection, current_process, resource_tracker
from pathlib import Path
from typing import Any, Self, TypeVar

import cloudpickle
import loky

from faceup import __version__
from faceup.errors import FaceupError, OptionError
from faceup.files import write_atomically
from faceup.interrupts import TERMINATING
from faceup.values import brief, whole_number

Shard = TypeVar("Shard")
Result = TypeVar("Result")
Finished = Iterator[tuple[int, Any]]
_Job = tuple[str, str, bool]  # a name of its own, faceup's version, and `reuse`

MAX_WORKERS = 1024
CONNECT_SECONDS = 3
GRACE_SECONDS = 30  # for an interrupted shard to save its work
_ATTEMPTS = 3  # at a shard whose process dies on a cluster
_SENT_WITH_SHARDS = 1 << 22  # bytes in all; a function that would take more goes by a file
_WORKER_ENV = {
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
    "MPLBACKEND": "agg",  # a cluster's may be a notebook's
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # or loky takes compiling, or importing torch, for a leak
}


class WorkerError(FaceupError):
    """Work that can't be sent to the workers, or workers that can't be reached."""


class Executor:
    """Calls a function on each of many shards. Use it in a `with` block, for any number of calls.

    `workers` is how many local processes to use, by default one a core; with 1 the work is done
    in this process. `cluster` is the address of a Dask scheduler to use instead.

    The function and the shards are pickled, and a shard whose worker a cluster loses is run
    again, so a result should depend on nothing but its shard.
    """

    def __init__(self, workers: int | None = None, cluster: str | None = None) -> None:
        self._remote: _Processes | _Cluster | None = None
        if cluster is not None:
            if workers is not None:
                raise OptionError("a cluster has its own workers; give `workers` or `cluster`")
            self._remote = _Cluster(cluster)
            return
        workers = loky.cpu_count() if workers is None else workers
        if (count := whole_number("workers", workers, 1, MAX_WORKERS)) > 1:
            self._remote = _Processes(count)

    @property
    def workers(self) -> int:
        """How many shards can run at once."""
        return self._remote.workers if self._remote else 1

    def as_finished(
        self, function: Callable[[Shard], Result], shards: Iterable[Shard], *, reuse: bool = False
    ) -> Iterator[tuple[int, Result]]:
        """Each shard's index and result, as it finishes. A shard's error is raised here.

        Workers start at once. Ctrl-C, or leaving the loop early, interrupts the running shards as
        Ctrl-C would, and gives them 30 seconds to end. After Ctrl-C the results of those that
        return still come, and then the `KeyboardInterrupt`.

        Args:
            function: What to call. It travels to each worker once.
            shards: Its argument for each call.
            reuse: Whether a worker also unpickles the function only once, not for each shard.
        """
        if self._remote is None:
            return enumerate(function(shard) for shard in shards)
        job = uuid.uuid4().hex, __version__, reuse
        return self._remote.start(job, _pack(function), [_pack(shard) for shard in shards])

    def map(
        self, function: Callable[[Shard], Result], shards: Iterable[Shard], *, reuse: bool = False
    ) -> Iterator[Result]:
        """As `as_finished` with this `function`, `shards` and `reuse`, but the results in order."""
        return _in_order(self.as_finished(function, shards, reuse=reuse))

    def close(self) -> None:
        """Stop the local workers, or leave the cluster."""
        if self._remote:
            self._remote.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def executor_for(workers: int | Executor | None) -> AbstractContextManager[Executor]:
    """A new executor with this many workers, or the caller's own, which is left open."""
    return nullcontext(workers) if isinstance(workers, Executor) else Executor(workers)


def tracked(results: Iterable[Result], total: int, label: str) -> Iterable[Result]:
    """The results, with a bar on standard error for as long as they take, if that is a terminal."""
    if not sys.stderr.isatty():
        return results
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import track

    return track(results, escape(label), total, console=Console(stderr=True), transient=True)


def map_shards(
    workers: int | Executor | None,
    function: Callable[[Shard], Result],
    shards: list[Shard],
    label: str,
) -> Generator[Result, None, None]:
    """The results in order, with a progress bar, of a function that keeps no state."""
    with executor_for(workers) as executor:
        yield from tracked(executor.map(function, shards, reuse=True), len(shards), label)


def _in_order(finished: Iterator[tuple[int, Result]]) -> Iterator[Result]:
    early: dict[int, Result] = {}
    due = 0
    for index, result in finished:
        early[index] = result
        while due in early:
            yield early.pop(due)
            due += 1


class _Processes:
    """loky starts fresh interpreters: no fork of torch's threads, no rerun of a user's script."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._pool: Any = None
        self._unfinished: set[Any] = set()

    def start(self, job: _Job, function: bytes, shards: list[bytes]) -> Finished:
        if self._pool is None:
            interrupts, self._interrupts = Pipe(duplex=False)
            lifeline, self._lifeline = Pipe(duplex=False)
            self._pool = loky.ProcessPoolExecutor(
                self.workers,
                initializer=_follow_parent,
                initargs=(interrupts, lifeline),
                env=_WORKER_ENV,
            )
        sent: bytes | Path = function
        folder = None
        if len(function) * len(shards) > _SENT_WITH_SHARDS:
            folder = tempfile.TemporaryDirectory(prefix="faceup-", ignore_cleanup_errors=True)
            write_atomically(sent := Path(folder.name, job[0]), function)
        with _interrupts_held():
            futures = [self._pool.submit(_run_shard, shard, sent, job) for shard in shards]
            self._unfinished.update(futures)
        return self._collect({future: index for index, future in enumerate(futures)}, folder)

    def _collect(self, waiting: dict[Any, int], folder: Any) -> Finished:
        try:
            for future in as_completed(waiting):
                self._unfinished.discard(future)
                yield waiting.pop(future), future.result()
        except KeyboardInterrupt:
            self.close()
            for future, index in waiting.items():
                if future.done() and not future.exception():
                    yield index, future.result()
            raise
        except BrokenExecutor as error:
            self.close()
            raise WorkerError(
                "a worker process died, from a crash or for lack of memory; try fewer workers"
            ) from error
        finally:
            if not all(future.done() for future in waiting):
                self.close()  # the only way to stop a running shard
            if folder:
                folder.cleanup()

    def close(self) -> None:
        pool, self._pool = self._pool, None
        unfinished, self._unfinished = self._unfinished, set()
        if pool is None:
            return
        try:
            self._interrupts.send(None)
            wait(unfinished, GRACE_SECONDS)
        finally:
            pool.shutdown(kill_workers=not all(future.done() for future in unfinished))


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Workers inherit this, so each is interrupted once, and only by `_follow_parent`."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # its start would lift the hold
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT, *TERMINATING])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class _Cluster:
    """Each thread of a Dask worker hands its shards to a process of its own, as a local one.

    A thread could not be interrupted, and would share the global generators and old imports.
    """

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise WorkerError("a cluster needs Dask; run `pip install 'faceup[dask]'`") from None
        self._dask: Any = distributed
        self._address, self._name = address, uuid.uuid4().hex
        try:  # a client that is given a malformed address is slow and noisy to close
            self._dask.comm.get_address_host_port(address)
        except (ValueError, TypeError, NotImplementedError):
            raise OptionError(
                f"cluster must be like tcp://HOST:8786, not {brief(address)}"
            ) from None
        try:
            self._client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise WorkerError(
                f"no Dask scheduler answers at {brief(address)}; "
                "check that it is running, and that the address is like tcp://HOST:8786"
            ) from error
        if not self._client.nthreads():
            logging.getLogger("faceup").warning("The cluster has no workers yet. Waiting for one.")

    @property
    def workers(self) -> int:
        return max(1, sum(self._client.nthreads().values()))

    def start(self, job: _Job, function: bytes, shards: list[bytes]) -> Finished:
        if self._client.status != "running":
            raise self._lost()
        # As a task, the function and its weights travel once, and survive any worker's death.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            sent = self._client.submit(bytes, function, pure=False)
        shared = {"function": sent, "job": job, "client": self._name}
        futures = self._client.map(_delegate_shard, shards, **shared, pure=False)
        return self._collect({future: index for index, future in enumerate(futures)})

    def _collect(self, waiting: dict[Any, int]) -> Finished:
        try:
            for future in self._dask.as_completed(waiting, loop=self._client.loop):
                yield waiting.pop(future), future.result()
        except KeyboardInterrupt:
            self._end_processes()
            saving = self._dask.as_completed(waiting, loop=self._client.loop, timeout=GRACE_SECONDS)
            with suppress(TimeoutError):
                for future in saving:
                    if future.status == "finished":
                        yield waiting.pop(future), future.result()
            raise
        except self._dask.KilledWorker as error:
            raise WorkerError("one shard killed several workers in turn; see their logs") from error
        except CancelledError as error:
            raise self._lost() from error
        finally:
            if not all(future.done() for future in waiting):
                self._end_processes()
            waiting.clear()  # Dask drops the tasks that nobody holds

    def _end_processes(self) -> None:
        name, self._name = self._name, uuid.uuid4().hex
        if self._client.status == "running":
            with suppress(OSError):  # the scheduler may have only just gone
                self._client.run(_end_processes_of, name, on_error="ignore")

    def _lost(self) -> WorkerError:
        return WorkerError(f"lost the Dask scheduler at {self._address}; see its log")

    def close(self) -> None:
        self._end_processes()
        # A client that has lost its scheduler would log the traceback of its last reconnection.
        logger = logging.getLogger("distributed.client")
        logger.disabled, before = self._client.status != "running", logger.disabled
        try:
            self._client.close()
        finally:
            logger.disabled = before


def _pack(work: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(work))
    except Exception as error:
        raise WorkerError(
            f"can't send this to other processes ({error}); use one worker, or `module:name`"
        ) from error


def unpack(packed: bytes) -> Any:
    try:
        return cloudpickle.loads(packed)
    except ImportError as error:
        raise WorkerError(f"a worker can't import {error.name}; install it there") from error


# ---- In a Dask worker

_delegates: dict[int, tuple[str, _Processes]] = {}  # by thread: a client's name, and its process
_dismissed: set[str] = set()
_delegates_lock = threading.Lock()


def _delegate_shard(shard: bytes, function: bytes, job: _Job, client: str, attempt: int = 1) -> Any:
    current_process().daemon = False  # a daemon may have no child, and ours leaves no orphan
    with suppress(KeyboardInterrupt):  # for which Dask would close the worker
        with _delegates_lock:
            if client in _dismissed:
                raise KeyboardInterrupt
            owner, process = _delegates.get(threading.get_ident(), (client, _Processes(1)))
            if owner != client:
                process.close()
                process = _Processes(1)
            _delegates[threading.get_ident()] = client, process
            finished = process.start(job, function, [shard])
        try:
            ((_, result),) = finished
            return result
        except WorkerError as error:
            if attempt == _ATTEMPTS or not isinstance(error.__cause__, BrokenExecutor):
                raise
            return _delegate_shard(shard, function, job, client, attempt + 1)
    raise WorkerError("the shard was interrupted")


def _end_processes_of(client: str) -> None:
    with _delegates_lock:
        _dismissed.add(client)
        for owner, process in _delegates.values():
            if owner == client:
                threading.Thread(target=process.close).start()  # Dask's own loop must not wait


# ---- In a worker process

_received: dict[str, Any] = {}  # the latest job's function
_interrupted = threading.Event()


def _run_shard(shard: bytes, function: bytes | Path, job: _Job) -> Any:
    """Only while this runs may the worker be interrupted."""
    name, version, reuse = job
    if version != __version__:
        raise WorkerError(f"a worker has faceup {__version__}; install {version} on every machine")
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if _interrupted.is_set():
            raise KeyboardInterrupt
        if name not in _received:
            packed = function.read_bytes() if isinstance(function, Path) else function
            _received.clear()
            _received[name] = unpack(packed) if reuse else packed
        return (_received[name] if reuse else unpack(_received[name]))(unpack(shard))
    finally:
        signal.signal(signal.SIGINT, lambda *_: None)


def _follow_parent(interrupts: Any, lifeline: Any) -> None:
    """A local worker's first act: take its parent's interrupt, and never outlive it."""

    def listen() -> None:
        connection.wait([interrupts])  # it is left unread, so that every worker sees it
        _interrupted.set()
        _thread.interrupt_main()
        while not connection.wait([lifeline], 0.05):  # it closes when the parent ends in any way
            if os.name == "posix":  # only a real signal ends a sleep, and only once that has begun
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGUSR1)
        os._exit(1)

    atexit.register(gc.freeze)  # or its last collection walks all of Numba and torch, for a second
    for number in signal.SIGINT, *TERMINATING:
        signal.signal(number, lambda *_: None)
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)  # ignore the console's Ctrl-C
    else:
        signal.signal(signal.SIGUSR1, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, TERMINATING)  # for an agent's own children
    threading.Thread(target=listen, daemon=True).start()
