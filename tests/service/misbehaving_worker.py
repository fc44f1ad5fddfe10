"""A real worker, except that some seeds make a job misbehave, and billiard has macOS's default."""

import itertools
import os
import sys
import time

CRASH, MEMORY_ERROR, LEAK, SPIN, HOLD_THE_GIL, RAISE, ENDLESS, SLOW, PANIC = range(9001, 9010)


def cores_allowed():
    from autok.numeric import parallel

    return parallel._allowance.get()()


def misbehave(seed, on_progress):
    from autok.monitor import Progress

    on_progress(Progress(stage="misbehaving", fraction=0))
    if seed == CRASH:
        os._exit(3)
    if seed == MEMORY_ERROR:
        raise MemoryError
    if seed == RAISE:
        raise KeyError("a private value")
    if seed == PANIC:
        from polars.exceptions import PanicException

        raise PanicException("a private value")
    leaked = []
    while seed == LEAK:
        leaked.append(bytearray(b"x") * 2**24 if len(leaked) < 64 else time.sleep(0.1))
        on_progress(Progress(stage="leaking", fraction=0))
    if seed == HOLD_THE_GIL:
        sum(itertools.repeat(1, 10**11))
    while seed == SPIN:
        time.sleep(0.001)
    for step in range({ENDLESS: 3000, SLOW: 30}.get(seed, 0)):
        on_progress(Progress(stage="sleeping", fraction=0, fe_count=step, k=cores_allowed()))
        time.sleep(0.1)


def misbehaving(real):
    def run(table, spec, on_progress=None, *more, **named):
        if spec.seed >= CRASH:
            misbehave(spec.seed, on_progress)
        return real(table, spec, on_progress, *more, **named)

    return run


if __name__ == "__main__":
    import billiard

    from autok import pipeline
    from autok_worker.main import run_worker

    pipeline.cluster, pipeline.label = misbehaving(pipeline.cluster), misbehaving(pipeline.label)
    billiard.set_start_method("spawn")
    run_worker(int(sys.argv[1]))
