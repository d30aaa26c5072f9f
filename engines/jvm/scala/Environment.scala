package udfkit.bridge.spark

import java.net.URI
import java.time.ZoneId
import java.util.TimeZone

import org.apache.hadoop.fs.Path
import org.apache.spark.{SparkFiles, TaskContext}
import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.util.DateTimeUtils
import org.apache.spark.sql.internal.SQLConf
import udfkit.bridge.core.Context

/** What a call keeps of its session, since a task sees only Spark's own settings. */
final case class Environment(settings: Map[String, String], fileNames: Set[String], zone: ZoneId) {
  def contextFor(definition: Definition): Context = {
    val context = new Context
    context.name = definition.name
    context.settings.put("hive.local.time.zone", TimeZone.getTimeZone(zone.normalized).getID)
    settings.foreach { case (key, value) => context.settings.put(key, value) }
    fileNames.foreach(name => context.files.put(name, SparkFiles.get(name)))
    context.isFenced = context.choice("udfkit.fenced", "false", "true") == 1
    for (shipment <- definition.shipment) {
      shipment.code.foreach(file => context.code.add(file.path))
      shipment.dataFiles.foreach { case (name, file) => context.files.put(name, file.path) }
      context.isFenced ||= shipment.isFenced
    }
    val task = TaskContext.get()
    context.owner = if (task != null) task else SQLConf.get
    if (task != null) context.isCancelled = () => task.isInterrupted()
    context
  }
}

object Environment {
  def now(definition: Definition): Environment = {
    val session = SparkSession.active
    // A view is analysed with the zone that it was made with, but with none of the other settings.
    val zone = DateTimeUtils.getZoneId(SQLConf.get.sessionLocalTimeZone)
    val settings = settingsIn(session.sessionState.conf)
    definition.shipment match {
      case Some(shipment) =>
        val own = settings.filter { case (key, _) => key.startsWith("udfkit.") }
        Environment(shipment.settings ++ own, Set.empty, zone)
      case None =>
        val names = session.sparkContext.listFiles().map(uri => new Path(new URI(uri)).getName)
        Environment(settings, names.toSet, zone)
    }
  }

  /**
   * Spark's own settings are left out: they hold secrets, and a change of one would hide a cached
   * table from the next query. Spark's command line takes only keys that start with "spark.".
   */
  private def settingsIn(conf: SQLConf): Map[String, String] = {
    val (sparks, others) = conf.getAllConfs.partition { case (key, _) => key.startsWith("spark.") }
    sparks.collect {
      case (key, value) if key.startsWith("spark.udfkit.") => key.stripPrefix("spark.") -> value
    } ++ others
  }
}
