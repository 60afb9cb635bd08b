"""The library as a guest in someone's process: forks, threads, signals and memory."""

import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from nucleate import KMeans
from oracle import fitted_bytes

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PRELUDE = """
import os, signal, sys, threading
import numpy as np
from nucleate import KMeans, KMedoids, SubclusterKMeans, kmeans_batch
rng = np.random.default_rng(0)

def status(key):
    return 1024 * int(open("/proc/self/status").read().split(key + ":")[1].split()[0])
"""


def run_alone(code, **environment):
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(code)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=120, env=os.environ | environment
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_a_forked_child_gets_the_parents_result():
    parent, child = run_alone("""
        X = rng.random((100000, 8))
        model = KMeans(32, init=X[:32], n_threads=2, max_iter=9)
        fit = lambda: print(model.fit(X).inertia_, flush=True)
        fit()
        if os.fork() == 0:
            signal.alarm(60)
            fit()
            os._exit(0)
        os.wait()
    """)
    assert parent == child


def test_python_threads_fit_at_once(rng):
    X = rng.random((2000, 64))
    with ThreadPoolExecutor(4) as pool:
        fits = pool.map(lambda _: fitted_bytes(KMeans(30, random_state=0).fit(X)), range(8))
    assert len(set(fits)) == 1


@pytest.mark.parametrize("order", ["faiss, nucleate", "nucleate, faiss"])
def test_another_packages_openmp_changes_nothing(rng, order):
    script = f"""if True:
        import {order}, numpy as np
        X = np.random.default_rng(0).random((2000, 64))
        for _ in range(2):
            faiss.Kmeans(64, 30, niter=2).train(X.astype("f4"))
            print(nucleate.KMeans(30, random_state=0, n_threads=2).fit(X).inertia_)
    """
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120)
    assert printed.split() == 2 * [
        str(KMeans(30, random_state=0).fit(rng.random((2000, 64))).inertia_)
    ]


@linux_only
def test_tiny_calls_start_no_thread_and_keep_no_memory():
    threads, grown = run_alone("""
        X = rng.random((120, 4))
        def work():
            for seed in range(200):
                model = KMeans(3, random_state=seed).fit(X)
                for row in X[:20]:
                    model.predict(row[None])
        before = status("Threads")
        work()
        used = status("VmRSS")
        work()
        print(status("Threads") - before, status("VmRSS") - used)
    """)
    assert int(threads) == 0
    assert int(grown) < 200_000


@linux_only
def test_seeding_many_clusters_needs_no_matrix():
    (grown,) = run_alone("""
        X = rng.normal(size=(80000, 32)).astype("f4")
        before = status("VmHWM")
        KMeans(8000, algorithm="lloyd", max_iter=1).fit(X)
        print(status("VmHWM") - before)
    """)
    assert int(grown) < 80_000 * 8000 * 4 / 8


def test_the_gil_is_released(rng):
    model = KMeans(200, n_init=5, n_threads=1)
    X = rng.random((5000, 32))
    fitting = threading.Thread(target=model.fit, args=[X])
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # This thread now runs again only if the other lets go.
    try:
        fitting.start()
        finished_first = hasattr(model, "labels_")
    finally:
        sys.setswitchinterval(interval)
    fitting.join()
    assert not finished_first


@pytest.mark.parametrize(
    ("phase", "model"),
    [
        ("searching", "KMeans(8192)"),
        ("sizes", "KMeans(100, effort='low', size_max=2000)"),
        ("seeding", "KMeans(8192, algorithm='lloyd')"),
        ("iterating", "KMeans(8192, init='random', algorithm='lloyd')"),
        ("groups", "SubclusterKMeans(n_subclusters=1)"),
        ("groups", "SubclusterKMeans(n_subclusters=4, scheme='equal')"),
        ("swapping", "KMedoids(5, method='swap')"),
        ("iterating", "KMedoids(5, method='alternate')"),
    ],
)
def test_ctrl_c_stops_a_fit_that_would_take_hours(phase, model):
    output = run_alone(f"""
        class Interrupter:
            def write(self, bar):
                if "{phase}" in bar:
                    threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGINT]).start()
                    self.write = len
            def flush(self): pass

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.stderr = Interrupter()
        X = rng.random((200000, 64), dtype="f4")
        try:
            {model}.set_params(n_init=10000, verbose=1).fit(X)
        except KeyboardInterrupt:
            print("interrupted", KMeans(2).fit(np.eye(2)).inertia_)
    """)
    assert output == ["interrupted", "0.0"]


@linux_only
@pytest.mark.parametrize("limit", ["affinity", "OMP_NUM_THREADS"])
def test_threads_follow_the_allocation_unless_told(limit):
    started = run_alone(
        f"""
        if "{limit}" == "affinity":
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        X = rng.random((50000, 16))
        for n_threads in (None, 3):
            before = len(os.listdir("/proc/self/task"))
            KMeans(64, max_iter=2, n_threads=n_threads).fit(X)
            print(len(os.listdir("/proc/self/task")) - before)
        """,
        OMP_NUM_THREADS="1" if limit == "OMP_NUM_THREADS" else "",
    )
    assert started == ["0", "2"]


@linux_only
def test_old_threads_follow_a_new_affinity():
    assert run_alone("""
        fit = lambda: KMeans(64, max_iter=2, n_threads=2).fit(rng.random((50000, 16)))
        before = set(os.listdir("/proc/self/task"))
        fit()
        [helper] = set(os.listdir("/proc/self/task")) - before
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        fit()
        print(os.sched_getaffinity(int(helper)) == os.sched_getaffinity(0))
    """) == ["True"]


def test_python_can_exit_during_a_fit_on_a_daemon_thread():
    assert run_alone("""
        import time
        class SlowExit:
            def __del__(self, sleep=time.sleep): sleep(0.3)

        sys.slow_exit = SlowExit()
        fit = KMeans(500, n_init=10**6).fit
        threading.Thread(target=fit, args=[rng.random((20000, 32))], daemon=True).start()
        time.sleep(0.1)
        print("leaving")
    """) == ["leaving"]


@linux_only
@pytest.mark.parametrize(
    ("shape", "k", "budget"),
    [
        ((60000, 8), 3000, 16e6),
        ((60000, 256), 300, 12e6),
        ((400000, 2), 300, 10e6),
        ((400000, 2), 300, 30e6),
        ((400000, 1), 30, 30e6),
        ((200000, 8), 200, 24e6),
    ],
)
def test_keeps_to_its_memory_budget(shape, k, budget):
    grown, same = run_alone(f"""
        X = rng.random({shape}, dtype="f4")
        fit = lambda X, budget: KMeans({k}, max_iter=5, max_memory=budget, random_state=0).fit(X)
        fit(X[:3000], None)  # Brings the code into memory.
        before = status("VmRSS")
        limited = fit(X, {budget})
        print(status("VmHWM") - before - limited.labels_.nbytes - limited.cluster_centers_.nbytes)
        print(np.array_equal(limited.cluster_centers_, fit(X, None).cluster_centers_))
    """)
    assert int(grown) <= budget
    assert same == "True"


@linux_only
@pytest.mark.parametrize(
    ("shape", "k", "method", "budget"),
    [
        ((10000, 4), 10, "swap", 32e6),
        ((10000, 48), 100, "swap", 12e6),
        ((200000, 4), 50, "alternate", 28e6),
        ((200000, 4), 20, "narrowed", 64e6),
    ],
)
def test_medoids_keep_to_their_memory_budget(shape, k, method, budget):
    [grown] = run_alone(f"""
        X = rng.random({shape}, dtype="f4")
        KMedoids(5, method="{method}").fit(X[:500])  # Brings the code into memory.
        before = status("VmRSS")
        model = KMedoids({k}, method="{method}", max_iter=3, max_memory={budget}).fit(X)
        print(status("VmHWM") - before - model.labels_.nbytes)
    """)
    assert int(grown) <= budget


@linux_only
@pytest.mark.parametrize("shape", [(6000, 6000), (6000 * 5999 // 2,)])
def test_a_matrix_is_neither_copied_nor_expanded(shape):
    [grown] = run_alone(f"""
        D = rng.random({shape}, dtype="f4").T
        before = status("VmRSS")
        KMedoids(10, metric="precomputed").fit(D)
        print((status("VmHWM") - before) / D.nbytes)
    """)
    assert float(grown) < 0.5


@linux_only
@pytest.mark.parametrize("model", ["KMeans(50)", "KMeans(50, algorithm='lloyd', metric='cosine')"])
@pytest.mark.parametrize(
    "X", ["stored", "stored.view('f2')", "stored[:, ::2]", "stored.T.copy().T"]
)
def test_narrow_and_strided_rows_are_not_copied(X, model):
    [grown] = run_alone(f"""
        stored = rng.integers(0, 60, (60000, 512), dtype="u1")
        X = {X}
        X.flags.writeable = False
        model = {model}.set_params(max_iter=3, max_memory=16e6)
        model.fit(X[:500])  # Brings the code into memory.
        open("/proc/self/clear_refs", "w").write("5")
        before = status("VmRSS")
        model.fit(X).score(X)
        print(status("VmHWM") - before)
    """)
    assert int(grown) <= 16e6
