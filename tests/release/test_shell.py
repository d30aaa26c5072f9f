import functools
import http.server
import json
import ssl
import sys
import threading

import pytest
from systems import ROOT, output_of


def test_the_shell_runs_the_demo_under_glibc_2_28(glibc_2_28, prefix):
    demo = "bin/udfkit", "-f", "share/doc/udfkit/demo/demo.sql"
    for fence in ([], ["--fenced"]):
        printed = glibc_2_28.output_of(*demo, *fence, files={"/opt/u": prefix}, folder="/opt/u")
        assert printed == (ROOT / "tests/release/demo.tsv").read_text()


def test_errors_cross_between_duckdb_the_shell_and_a_plugin(glibc_2_28, prefix):
    for query, cause in (("select nothing", "nothing"), ("select split('a', '(')", "pattern")):
        assert cause in glibc_2_28.error_of("/u/bin/udfkit", "-e", query, files={"/u": prefix})


def test_pythons_duckdb_loads_the_extension(glibc_2_28, prefix):
    program = """if True:
        import duckdb
        connection = duckdb.connect(config={"allow_unsigned_extensions": True})
        connection.load_extension("/u/lib/udfkit.duckdb_extension")
        create = "create function f as ''Strip'' using jar /u/lib/udfkit/plugins/tutorial.so"
        connection.execute(f"select udfkit('{create}')").fetchall()
        print(connection.execute("select f(' a ')").fetchall())
    """
    files = {sys.prefix: sys.prefix, "/u": prefix}
    assert glibc_2_28.output_of(sys.executable, "-c", program, files=files) == "[('a',)]\n"


def test_check_passes_the_samples(glibc_2_28, prefix):
    check = "/u/bin/udfkit", "check", "--seed", "1", "/u/lib/udfkit/plugins/tutorial.so"
    assert " 0 failed" in glibc_2_28.output_of(*check, files={"/u": prefix})


def test_inspect_finds_no_system_too_old_for_hive_so(prefix):
    printed = output_of(
        prefix / "bin/udfkit", "inspect", "--json", prefix / "lib/udfkit/plugins/hive.so"
    )
    [sentence] = json.loads(printed)["reach"]
    assert sentence.startswith("It loads on any x86-64 Linux with glibc 2.17 or later")


@pytest.fixture
def certificate(tmp_path):
    output_of(
        *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"),
        *("-addext", "subjectAltName=IP:127.0.0.1"),
        *("-keyout", tmp_path / "key", "-out", tmp_path / "certificate"),
    )
    return tmp_path / "certificate"


@pytest.fixture
def plugin_uri(prefix, certificate):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=prefix)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_name("key"))
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        yield f"https://127.0.0.1:{server.server_port}/lib/udfkit/plugins/tutorial.so"
        server.shutdown()


def test_https_trusts_the_certificates_of_each_distribution(
    glibc_2_28, prefix, certificate, plugin_uri
):
    script = f"create temporary function f as 'Strip' using jar '{plugin_uri}'; select f(' a ')"
    command = "/u/bin/udfkit", "-e", script
    assert "CA certificates" in glibc_2_28.error_of(*command, files={"/u": prefix})
    for bundle in (
        "ssl/certs/ca-certificates.crt",
        "pki/tls/certs/ca-bundle.crt",
        "ssl/ca-bundle.pem",
    ):
        files = {"/u": prefix, f"/etc/{bundle}": certificate}
        assert glibc_2_28.output_of(*command, files=files) == "a\n"
