package dev.aerie.redis.admin.metrics;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The metric for each field of INFO that is a single number. The names and types are those of the
 * Prometheus Redis exporter. An entry is {@code field} or {@code field=metric}.
 */
final class MetricNames {
    static final Map<String, String> GAUGES =
            parseTable(
                    """
                    uptime_in_seconds process_id io_threads_active connected_clients blocked_clients
                    maxclients=max_clients tracking_clients clients_in_timeout_table pubsub_clients
                    watching_clients total_watched_keys total_blocking_keys total_blocking_keys_on_nokey
                    cluster_connections cluster_enabled
                    client_recent_max_input_buffer=client_recent_max_input_buffer_bytes
                    client_recent_max_output_buffer=client_recent_max_output_buffer_bytes

                    allocator_active=allocator_active_bytes allocator_allocated=allocator_allocated_bytes
                    allocator_resident=allocator_resident_bytes allocator_frag_ratio allocator_frag_bytes
                    used_memory=memory_used_bytes used_memory_rss=memory_used_rss_bytes
                    used_memory_peak=memory_used_peak_bytes used_memory_lua=memory_used_lua_bytes
                    used_memory_overhead=memory_used_overhead_bytes
                    used_memory_startup=memory_used_startup_bytes
                    used_memory_dataset=memory_used_dataset_bytes
                    used_memory_scripts=memory_used_scripts_bytes
                    used_memory_scripts_eval=memory_used_scripts_eval_bytes
                    used_memory_functions=memory_used_functions_bytes
                    used_memory_vm_eval=memory_used_vm_eval_bytes
                    used_memory_vm_functions=memory_used_vm_functions_bytes
                    used_memory_vm_total=memory_used_vm_total
                    used_memory_hash_templates=memory_used_hash_templates_bytes
                    number_of_cached_scripts number_of_functions number_of_libraries
                    maxmemory=memory_max_bytes total_system_memory=total_system_memory_bytes
                    mem_fragmentation_ratio mem_fragmentation_bytes mem_clients_slaves mem_clients_normal
                    mem_cluster_links=mem_cluster_links_bytes mem_aof_buffer=mem_aof_buffer_bytes
                    mem_replication_backlog=mem_replication_backlog_bytes
                    mem_total_replication_buffers=mem_total_replication_buffers_bytes
                    mem_not_counted_for_evict=mem_not_counted_for_eviction_bytes
                    lazyfree_pending_objects lazyfreed_objects active_defrag_running
                    active_defrag_hits=defrag_hits

                    loading=loading_dump_file async_loading backup_in_progress rdb_changes_since_last_save
                    rdb_bgsave_in_progress rdb_last_bgsave_status rdb_saves=rdb_saves_total
                    rdb_last_save_time=rdb_last_save_timestamp_seconds
                    rdb_last_bgsave_time_sec=rdb_last_bgsave_duration_sec
                    rdb_current_bgsave_time_sec=rdb_current_bgsave_duration_sec
                    rdb_last_load_keys_expired=rdb_last_load_expired_keys
                    rdb_last_load_keys_loaded=rdb_last_load_loaded_keys
                    aof_enabled aof_rewrite_in_progress aof_rewrite_scheduled aof_pending_rewrite
                    aof_last_rewrite_time_sec=aof_last_rewrite_duration_sec
                    aof_current_rewrite_time_sec=aof_current_rewrite_duration_sec
                    aof_current_size=aof_current_size_bytes aof_base_size=aof_base_size_bytes
                    aof_buffer_length aof_pending_bio_fsync aof_delayed_fsync aof_last_bgrewrite_status
                    aof_last_write_status

                    expired_stale_perc=expired_stale_percentage
                    current_eviction_exceeded_time=current_eviction_exceeded_time_ms
                    migrate_cached_sockets=migrate_cached_sockets_total
                    pubsub_channels pubsub_patterns pubsubshard_channels tracking_total_keys
                    tracking_total_items tracking_total_prefixes hash_templates hash_template_keys
                    instantaneous_eventloop_cycles_per_sec instantaneous_eventloop_duration_usec
                    avg_pipeline_length=client_processing_pipeline_length

                    connected_slaves master_repl_offset second_repl_offset slave_priority
                    slave_expires_tracked_keys repl_backlog_first_byte_offset
                    repl_backlog_size=replication_backlog_bytes repl_backlog_active=repl_backlog_is_active
                    repl_backlog_histlen=repl_backlog_history_bytes sync_full=replica_resyncs_full
                    sync_partial_ok=replica_partial_resync_accepted
                    sync_partial_err=replica_partial_resync_denied
                    cluster_stats_messages_sent=cluster_messages_sent_total
                    cluster_stats_messages_received=cluster_messages_received_total
                    """);

    static final Map<String, String> COUNTERS =
            parseTable(
                    """
                    total_connections_received=connections_received_total
                    rejected_connections=rejected_connections_total
                    total_commands_processed=commands_processed_total
                    total_net_input_bytes=net_input_bytes_total total_net_output_bytes=net_output_bytes_total
                    total_net_repl_input_bytes=net_repl_input_bytes_total
                    total_net_repl_output_bytes=net_repl_output_bytes_total
                    expired_keys=expired_keys_total expired_subkeys=expired_subkeys_total
                    expire_cycle_cpu_milliseconds=expire_cycle_cpu_time_ms_total
                    evicted_keys=evicted_keys_total evicted_clients=evicted_clients_total
                    evicted_scripts=evicted_scripts_total
                    total_eviction_exceeded_time=eviction_exceeded_time_ms_total
                    keyspace_hits=keyspace_hits_total keyspace_misses=keyspace_misses_total
                    eventloop_cycles=eventloop_cycles_total
                    eventloop_duration_sum=eventloop_duration_sum_usec_total
                    eventloop_duration_cmd_sum=eventloop_duration_cmd_sum_usec_total
                    eventloop_cycles_with_clients_processing=eventloop_cycles_with_clients_processing_total
                    total_client_processing_events=client_processing_events_total
                    avg_pipeline_length_sum=client_processing_pipeline_commands_total
                    avg_pipeline_length_cnt=client_processing_pipeline_batches_total
                    slowlog_commands_count=slowlog_commands_total

                    used_cpu_sys=cpu_sys_seconds_total used_cpu_user=cpu_user_seconds_total
                    used_cpu_sys_children=cpu_sys_children_seconds_total
                    used_cpu_user_children=cpu_user_children_seconds_total
                    used_cpu_sys_main_thread=cpu_sys_main_thread_seconds_total
                    used_cpu_user_main_thread=cpu_user_main_thread_seconds_total

                    unexpected_error_replies total_error_replies dump_payload_sanitizations
                    total_reads_processed total_writes_processed io_threaded_reads_processed
                    io_threaded_writes_processed
                    client_query_buffer_limit_disconnections=client_query_buffer_limit_disconnections_total
                    client_output_buffer_limit_disconnections=client_output_buffer_limit_disconnections_total
                    acl_access_denied_auth=acl_access_denied_auth_total
                    acl_access_denied_cmd=acl_access_denied_cmd_total
                    acl_access_denied_key=acl_access_denied_key_total
                    acl_access_denied_channel=acl_access_denied_channel_total
                    acl_access_denied_tls_cert=acl_access_denied_tls_cert_total
                    """);

    /** The fields that Redis lacks. Their metrics have the prefix {@code aerie_}. */
    static final Map<String, String> AERIE_GAUGES =
            parseTable(
                    """
                    crash_journal_enabled crash_journal_size=crash_journal_size_bytes
                    jvm_heap_used=jvm_heap_used_bytes jvm_heap_committed=jvm_heap_committed_bytes
                    jvm_heap_max=jvm_heap_max_bytes jvm_threads
                    """);

    static final Map<String, String> AERIE_COUNTERS =
            parseTable(
                    """
                    jvm_collections=jvm_collections_total
                    jvm_collection_milliseconds=jvm_collection_time_ms_total
                    """);

    private MetricNames() {}

    private static Map<String, String> parseTable(String table) {
        return Stream.of(table.strip().split("\\s+", -1))
                .map(entry -> List.of(entry.split("=", -1)))
                .collect(Collectors.toUnmodifiableMap(List::getFirst, List::getLast));
    }
}
