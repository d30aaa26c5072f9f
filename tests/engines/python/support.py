"""The build's files, and the engines that the tests and the conformance drivers start."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]
BUILD = ROOT / "build"


def plugin(name):
    sample = BUILD / "plugins" / f"{name}.so"
    return sample if sample.exists() else BUILD / "tests/plugins" / f"{name}.so"


def shell(home, *arguments):
    subprocess.run([BUILD / "bin/udfkit", "--home", home, *arguments], check=True)


def start_spark(folder):
    import pyspark.sql

    os.environ.update(
        SPARK_HOME=str(Path(pyspark.__file__).parent),
        SPARK_SCALA_VERSION="2.13",
        SPARK_LOCAL_IP="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
    )
    settings = {
        "spark.ui.enabled": "false",
        "spark.executor.pyspark.memory": "4g",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.session.timeZone": "Asia/Shanghai",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "100",
        "spark.sql.warehouse.dir": str(folder),
    }
    builder = pyspark.sql.SparkSession.builder.master("local-cluster[2,1,1024]")
    return builder.config(map=settings).getOrCreate()
