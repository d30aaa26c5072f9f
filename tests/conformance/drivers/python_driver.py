import os
import signal

import pyarrow as pa
import udfkit
from protocol import UnsupportedError, serve


def sliced_and_chunked(column):
    whole = column.combine_chunks()
    twice = pa.concat_arrays([whole, whole])
    return pa.chunked_array([twice.slice(len(whole), 1), twice.slice(0, 0), whole.slice(1)])


def answer(function, call, query, layout):
    arguments = [layout(query.table[a]) if isinstance(a, str) else a for a in call.arguments]
    if "groups" in query:
        return function.grouped(query.table["g"], *arguments).sort_by("key")[1]
    result = function(*arguments)
    return pa.repeat(result, 1) if query.kind == "aggregate" else result


def start(home):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A parent may have ignored it.
    session = udfkit.Session(udfkit.Host(home))

    def run(query):
        if "guard" in query or "frame" in query:
            raise UnsupportedError
        calls = [(getattr(session, query.kind)(call.name), call) for call in query.calls]
        with query.cancelled_by(
            lambda: os.kill(os.getpid(), signal.SIGINT), KeyboardInterrupt, repeats=False
        ):
            plain = [answer(*each, query, lambda column: column) for each in calls]
        assert plain == [answer(*each, query, sliced_and_chunked) for each in calls]
        return plain

    return session.execute, run


serve(start)
