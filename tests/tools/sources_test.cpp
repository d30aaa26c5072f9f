// Plugins from a web server on loopback, and through Hadoop's own client.
#include <httplib.h>

#include <atomic>
#include <thread>

#include "support/tool.hpp"
#include "support/versions.hpp"

namespace udfkit::suite {
namespace {

class Serving {
 public:
  Serving(httplib::Server& server, const std::string& scheme)
      : root(scheme + "://127.0.0.1:" + std::to_string(server.bind_to_any_port("127.0.0.1"))),
        server_(server),
        thread_([&server] { server.listen_after_bind(); }) {
    while (!server.is_running()) std::this_thread::yield();
  }
  Serving(const Serving&) = delete;
  ~Serving() { server_.stop(); }

  const std::string root;

 private:
  httplib::Server& server_;
  std::jthread thread_;
};

struct WithServers : WithTool {
  std::string make_certificate() const {
    run({"openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test", "-addext",
         "subjectAltName=IP:127.0.0.1", "-keyout", folder / "key", "-out", folder / "certificate"});
    return folder / "certificate";
  }
  httplib::Server& with_routes(httplib::Server& server) {
    using httplib::Request, httplib::Response;
    server.Get("/v.so", [this](const Request& request, Response& response) {
      ++fetches;
      const bool is_allowed = !request.has_param("token") || request.has_header("Authorization");
      response.status = is_allowed ? 200 : 401;
      response.body = read_file(plugin("version" + std::to_string(version)));
    });
    server.Get("/to", [](const Request& request, Response& response) {
      response.set_redirect(request.has_param("uri") ? request.get_param_value("uri") : "/to");
    });
    server.Get(R"(/slow/(\d+))", [](const Request& request, Response& response) {
      response.set_content_provider(std::stoul(request.matches[1]), "application/octet-stream",
                                    [](std::size_t, std::size_t, httplib::DataSink& sink) {
                                      std::this_thread::sleep_for(std::chrono::milliseconds(50));
                                      return sink.write("x", 1);
                                    });
    });
    return server;
  }
  Launch trusting() const {
    return {.environment = {"CURL_CA_BUNDLE=" + certificate, "no_proxy=*", "TERM=xterm",
                            "HOME=" + folder.path().string(), "XDG_STATE_HOME="}};
  }
  // What it printed on both streams.
  std::string say(const std::string& script) const {
    const Finished finished = run(command({"-v", "-e", script}), trusting());
    return finished.errors + finished.output;
  }
  std::string use(const std::string& uri) const {
    return say("create or replace function v as 'Version' using jar '" + uri + "'; select v(1)");
  }

  std::atomic<int> version = 1;
  std::atomic<int> fetches = 0;
  const std::string certificate = make_certificate();
  const std::string pin = "#sha256=" + digest_of(plugin("version1"));
  httplib::Server plain;
  httplib::SSLServer secure{certificate.c_str(), (folder / "key").c_str()};
  Serving http{with_routes(plain), "http"};
  Serving https{with_routes(secure), "https"};
};

}  // namespace

TEST_CASE_FIXTURE(WithServers, "the same URI may bring new bytes, but a digest is fetched once") {
  CHECK_HAS(use(https.root + "/v.so"), "version 1\n");
  version = 2;
  CHECK_HAS(say("select v(1); reload function v; select v(1)"), "version 1\nversion 2\n");
  CHECK_HAS(use(https.root + "/v.so" + pin), "version 1\n");
  CHECK(fetches == 2);
}

TEST_CASE_FIXTURE(WithServers, "plain http needs the right digest") {
  CHECK_HAS(use(http.root + "/v.so"), "must end in #sha256=");
  CHECK(fetches == 0);
  version = 2;
  CHECK_HAS(use(http.root + "/v.so" + pin), "that was asked for");
  CHECK(!fs::exists(folder / "home/plugins"));
  version = 1;
  CHECK_HAS(use(http.root + "/v.so" + pin), "version 1\n");
}

TEST_CASE_FIXTURE(WithServers,
                  "a redirect may not leave TLS, and the certificate must be trusted") {
  CHECK_HAS(use(https.root + "/to?uri=" + http.root + "/v.so"), "to a place without TLS");
  CHECK_HAS(use(http.root + "/to?uri=file://" + plugin("version1") + pin), "Unsupported protocol");
  CHECK_HAS(use(https.root + "/to"), "redirects more than 10 times");
  CHECK_HAS(run(command({"-e", "add jar " + https.root + "/v.so"}), {.environment = {"no_proxy=*"}})
                .errors,
            "certificate");
  CHECK(fetches == 0);
  CHECK_HAS(use(http.root + "/to?uri=" + https.root + "/v.so" + pin), "version 1\n");
}

TEST_CASE_FIXTURE(WithServers, "downloads have limits") {
  CHECK_HAS(use(https.root + "/none"), "status 404");
  CHECK_HAS(use(https.root + "/slow/999999999999"), "larger than the limit of 512 MiB");
  CHECK_HAS(say("set udfkit.fetch.timeout=1; add jar " + https.root + "/slow/999"),
            "more than 1 s");
}

TEST_CASE_FIXTURE(WithServers, "a download shows its progress, and Ctrl-C ends it") {
  OnTerminal shell(command({}), trusting());
  shell.await_prompt("udfkit> ");
  shell.type("add jar " + https.root + "/slow/999;\n");
  shell.await("MiB fetched");
  shell.type("\x03");
  CHECK_HAS(shell.await_prompt("udfkit> "), "cancelled");
}

TEST_CASE_FIXTURE(WithServers, "no password or token is stored, logged or shown") {
  const std::string root = "https://user:secret@" + https.root.substr(8);
  const std::string uri = root + "/v.so?token=secret";
  CHECK_HAS(use(https.root + "/v.so?token=secret"), "status 401");
  std::string said = use(uri);
  CHECK_HAS(said, "version 1\n");
  said += say("add jar " + uri + "; list jars; describe function extended v; reload function v");
  CHECK_HAS(said, "its password or query is not kept");
  said += use(root + "/none?token=secret") + use(uri + "#sha256=" + std::string(64, '0'));
  said += say("create function w as 'Version' using jar '" + uri + "' oops");
  said += say("creat function w as 'Version' using jar '" + uri + "'");
  said += say("add jar '" + uri);
  CHECK_MESSAGE(said.find("secret") == std::string::npos, said);
  OnTerminal shell(command({}), trusting());
  shell.await_prompt("udfkit> ");
  shell.type("add jar " + uri + ";\nselect 1;\nquit\n");
  CHECK(shell.wait() == 0);
  CHECK(run({"grep", "-rl", "secret", folder / "home", folder / ".local"}).status == 1);
}

TEST_CASE_FIXTURE(WithTool, "Hadoop's own client fetches from a viewfs mount" * may_be_skipped) {
  const fs::path jars = binary_dir / "python/lib/python3.12/site-packages/pyspark/jars";
  if (!fs::exists(jars)) {
    return skip("Hadoop's client is missing; run tools/dev extras");
  }
  fs::create_directories(folder / "hadoop/bin");
  fs::create_directories(folder / "udf/folder");
  fs::create_directories(folder / "a b%41");
  folder.write("hadoop/core-site.xml",
               "<configuration><property><name>fs.viewfs.mounttable.team.link./udf</name><value>"
               "file://" +
                   folder / "udf</value></property></configuration>");
  fs::permissions(folder.write("hadoop/bin/hadoop",
                               "#!/bin/sh\nshift\nexec java -cp \"$HADOOP_HOME:" + jars.string() +
                                   "/*\" org.apache.hadoop.fs.FsShell \"$@\"\n"),
                  fs::perms::owner_all);
  folder.write("udf/v[1] $(x);.so", read_file(plugin("version1")));
  folder.write("udf/v1 $(x);.so", read_file(plugin("version2")));
  const auto use = [&](const std::string& uri) {
    const Finished finished =
        run(command({"-e", "create function v as 'Version' using jar '" + uri + "'; select v(1)"}),
            {.folder = folder.path(),
             .environment = {"HADOOP_HOME=hadoop", "TMPDIR=" + folder / "a b%41"}});
    return finished.errors + finished.output;
  };
  CHECK_HAS(use("viewfs://team/udf/none.so"), "No such file or directory");
  CHECK_HAS(use("viewfs://team/udf/folder"), "it is a folder");
  CHECK_HAS(use("viewfs://key:secret@team/udf/v.so"), "put it in Hadoop's configuration");
  CHECK(use("viewfs://team/udf/v[1] $(x);.so") == "version 1\n");
  fs::remove(folder / "hadoop/bin/hadoop");
  CHECK_HAS(run(command({"-e", "add jar viewfs://team/udf/v.so"}),
                {.environment = {"HADOOP_HOME=" + folder / "hadoop"}})
                .errors,
            "put Hadoop's client on the PATH");
}

}  // namespace udfkit::suite
