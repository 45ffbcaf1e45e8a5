trainset:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('TRAINSET_DUCKDB', 'demo.duckdb') }}"
      threads: 2
      config_options:
        autoinstall_known_extensions: false
      settings:
        TimeZone: UTC
    postgres:
      type: postgres
      host: "{{ env_var('PGHOST', '127.0.0.1') }}"
      port: "{{ env_var('PGPORT', '5432') | int }}"
      user: "{{ env_var('PGUSER', 'postgres') }}"
      password: "{{ env_var('PGPASSWORD', '') }}"
      dbname: "{{ env_var('PGDATABASE', 'postgres') }}"
      schema: "{{ env_var('TRAINSET_SCHEMA', 'trainset') }}"
      threads: 2
    spark: # in process, or under .ci/with-spark through its Thrift server; docs/engines.md has a profile for a cluster
      type: spark
      method: "{{ 'thrift' if env_var('TRAINSET_THRIFT_PORT', '') else 'session' }}"
      host: 127.0.0.1
      port: "{{ env_var('TRAINSET_THRIFT_PORT', '10000') | int }}"
      poll_interval: 0 # the server holds each poll for up to five seconds
      schema: "{{ env_var('TRAINSET_SCHEMA', 'trainset') }}"
      threads: 2
      server_side_parameters: # a Thrift server ignores these
        spark.master: local[2]
        spark.driver.bindAddress: 127.0.0.1
        spark.driver.host: 127.0.0.1
        spark.driver.memory: 4g
        # Java's quick compiler alone starts sooner, but comes with a code cache that Spark would fill.
        spark.driver.extraJavaOptions: "{{ env_var('TRAINSET_JAVA_OPTIONS', '-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m') }}"
        spark.log.level: "OFF"
        spark.ui.enabled: "false"
        spark.ui.showConsoleProgress: "false"
        spark.sql.session.timeZone: UTC
        spark.sql.shuffle.partitions: "2"
