package testengine

import (
	"context"
	"fmt"
	"path/filepath"
)

// SparkToken signs in to the Spark that is not for measuring.
const SparkToken = "token-for-tests"

// StartSpark starts a throwaway Spark Connect server. Large is as for StartTrino.
func StartSpark(ctx context.Context, large bool) (*Server, error) {
	jars, err := firstFile("Spark", filepath.Join(Home("spark"), "lib", "python*", "site-packages", "pyspark", "jars"))
	if err != nil {
		return nil, err
	}
	args, err := java(large)
	if err != nil {
		return nil, err
	}
	port, err := FreePort()
	if err != nil {
		return nil, err
	}
	process, err := NewProcess("spark")
	if err != nil {
		return nil, err
	}
	if err := process.write(map[string]string{"log4j2.properties": sparkLogging}); err != nil {
		return nil, err
	}
	openedPackages := []string{
		"java.lang", "java.lang.invoke", "java.lang.reflect", "java.io", "java.net", "java.nio", "java.util",
		"java.util.concurrent", "java.util.concurrent.atomic", "jdk.internal.ref", "sun.nio.ch", "sun.nio.cs",
		"sun.security.action", "sun.util.calendar",
	}
	for _, opened := range openedPackages {
		args = append(args, "--add-opens=java.base/"+opened+"=ALL-UNNAMED")
	}
	settings := []string{
		"master=local[2]", "app.name=assay", "ui.enabled=false",
		"driver.host=127.0.0.1", "driver.bindAddress=127.0.0.1",
		"connect.grpc.binding.address=127.0.0.1", fmt.Sprint("connect.grpc.binding.port=", port),
		"sql.shuffle.partitions=2",
	}
	target := "spark://" + loopback(port)
	if !large {
		target += "?sslmode=disable&token=" + SparkToken
		settings = append(settings, "connect.authenticate.token="+SparkToken, "sql.shuffle.partitions=1",
			"sql.leafNodeDefaultParallelism=1", "sql.adaptive.enabled=false",
			"sql.codegen.wholeStage=false", "sql.artifact.isolation.enabled=false")
	}
	for _, setting := range settings {
		args = append(args, "-Dspark."+setting)
	}
	args = append(args, "-Dio.netty.tryReflectionSetAccessible=true", "-Djava.io.tmpdir="+process.Dir,
		"-Dlog4j2.configurationFile=log4j2.properties",
		"-cp", filepath.Join(jars, "*"), "org.apache.spark.sql.connect.service.SparkConnectServer")
	server := &Server{Process: process, Engine: EngineSpark, URL: target}
	command := Command{Args: args, Env: []string{"SPARK_LOCAL_IP=127.0.0.1"}, Ready: Listening(port)}
	return server, process.Start(ctx, command)
}

const sparkLogging = `rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
appender.console.type = Console
appender.console.name = console
`
