package dev.aerie.redis.core.info;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A section of INFO, and the one table of Redis's order of sections and fields.
 *
 * @param byDefault whether INFO without arguments shows it
 */
record InfoSection(
        String name,
        String title,
        boolean byDefault,
        List<String> fieldOrder,
        Map<String, Integer> fieldIndexes) {
    private static final List<InfoSection> KNOWN_SECTIONS =
            List.of(
                    create(
                            "Server",
                            true,
                            """
                            redis_version aerie_version redis_git_sha1 redis_git_dirty
                            redis_build_id redis_mode os arch_bits monotonic_clock multiplexing_api
                            atomicvar_api gcc_version java_version process_id process_supervised
                            run_id tcp_port server_time_usec uptime_in_seconds uptime_in_days hz
                            configured_hz lru_clock executable config_file io_threads_active
                            shutdown_in_milliseconds listener0
                            """),
                    create(
                            "Clients",
                            true,
                            """
                            connected_clients cluster_connections maxclients
                            client_recent_max_input_buffer client_recent_max_output_buffer
                            blocked_clients tracking_clients pubsub_clients watching_clients
                            clients_in_timeout_table total_watched_keys total_blocking_keys
                            total_blocking_keys_on_nokey active_clients
                            """),
                    create(
                            "Memory",
                            true,
                            """
                            used_memory used_memory_human used_memory_rss used_memory_rss_human
                            used_memory_peak used_memory_peak_human used_memory_peak_time
                            used_memory_peak_perc used_memory_overhead used_memory_startup
                            used_memory_dataset used_memory_dataset_perc allocator_allocated
                            allocator_active allocator_resident allocator_muzzy total_system_memory
                            total_system_memory_human used_memory_lua used_memory_vm_eval
                            used_memory_lua_human used_memory_scripts_eval number_of_cached_scripts
                            number_of_functions number_of_libraries used_memory_vm_functions
                            used_memory_vm_total used_memory_vm_total_human used_memory_functions used_memory_hash_templates
                            used_memory_scripts used_memory_scripts_human maxmemory maxmemory_human
                            maxmemory_policy allocator_frag_ratio allocator_frag_bytes
                            allocator_rss_ratio allocator_rss_bytes rss_overhead_ratio
                            rss_overhead_bytes mem_fragmentation_ratio mem_fragmentation_bytes
                            mem_not_counted_for_evict mem_replication_backlog
                            mem_total_replication_buffers mem_replica_full_sync_buffer
                            mem_clients_slaves mem_clients_normal mem_clients_normal_shared
                            mem_clients_normal_unshared mem_cluster_links mem_aof_buffer
                            mem_allocator mem_overhead_db_hashtable_rehashing active_defrag_running
                            lazyfree_pending_objects lazyfreed_objects
                            """),
                    create(
                            "Persistence",
                            true,
                            """
                            loading async_loading current_cow_peak current_cow_size
                            current_cow_size_age current_fork_perc current_save_keys_processed
                            current_save_keys_total rdb_changes_since_last_save
                            rdb_bgsave_in_progress rdb_last_save_time rdb_last_bgsave_status
                            rdb_last_bgsave_time_sec rdb_current_bgsave_time_sec rdb_saves
                            rdb_last_cow_size rdb_last_load_keys_expired rdb_last_load_keys_loaded
                            aof_enabled aof_rewrite_in_progress aof_rewrite_scheduled
                            aof_last_rewrite_time_sec aof_current_rewrite_time_sec
                            aof_last_bgrewrite_status aof_rewrites aof_rewrites_consecutive_failures
                            aof_last_write_status aof_last_cow_size module_fork_in_progress
                            module_fork_last_cow_size aof_current_size aof_base_size
                            aof_pending_rewrite aof_buffer_length aof_pending_bio_fsync
                            aof_delayed_fsync loading_start_time loading_total_bytes
                            loading_rdb_used_mem loading_loaded_bytes loading_loaded_perc
                            loading_eta_seconds
                            """),
                    create("Threads", true, ""),
                    create(
                            "Stats",
                            true,
                            """
                            total_connections_received total_commands_processed
                            instantaneous_ops_per_sec total_net_input_bytes total_net_output_bytes
                            total_net_repl_input_bytes total_net_repl_output_bytes
                            instantaneous_input_kbps instantaneous_output_kbps
                            instantaneous_input_repl_kbps instantaneous_output_repl_kbps
                            rejected_connections sync_full sync_partial_ok sync_partial_err
                            expired_subkeys expired_subkeys_active expired_keys expired_keys_active
                            expired_stale_perc expired_time_cap_reached_count
                            expire_cycle_cpu_milliseconds evicted_keys blessed_keys evicted_clients
                            evicted_scripts total_eviction_exceeded_time
                            current_eviction_exceeded_time keyspace_hits keyspace_misses
                            pubsub_channels pubsub_patterns pubsubshard_channels latest_fork_usec
                            total_forks migrate_cached_sockets slave_expires_tracked_keys
                            active_defrag_hits active_defrag_misses active_defrag_key_hits
                            active_defrag_key_misses total_active_defrag_time
                            current_active_defrag_time tracking_total_keys tracking_total_items
                            tracking_total_prefixes unexpected_error_replies total_error_replies
                            dump_payload_sanitizations total_reads_processed total_writes_processed
                            io_threaded_reads_processed io_threaded_writes_processed
                            io_threaded_total_prefetch_batches io_threaded_total_prefetch_entries
                            client_query_buffer_limit_disconnections
                            client_output_buffer_limit_disconnections reply_buffer_shrinks
                            reply_buffer_expands eventloop_cycles eventloop_duration_sum
                            eventloop_duration_cmd_sum instantaneous_eventloop_cycles_per_sec
                            instantaneous_eventloop_duration_usec
                            eventloop_cycles_with_clients_processing total_client_processing_events
                            avg_pipeline_length_sum avg_pipeline_length_cnt avg_pipeline_length
                            slowlog_commands_count slowlog_commands_time_ms_max
                            slowlog_commands_time_ms_sum slow_command_off_cpu_events
                            eventloop_off_cpu_events hash_templates hash_template_keys acl_access_denied_auth acl_access_denied_cmd
                            acl_access_denied_key acl_access_denied_channel
                            """),
                    create("Replication", true, ""),
                    create(
                            "CPU",
                            true,
                            """
                            used_cpu_sys used_cpu_user used_cpu_sys_children used_cpu_user_children
                            used_cpu_sys_main_thread used_cpu_user_main_thread
                            """),
                    create("Hotkeys", true, ""),
                    create("Modules", true, ""),
                    create("Commandstats", false, ""),
                    create("Errorstats", true, ""),
                    create("Latencystats", false, ""),
                    create("Cluster", true, ""),
                    create("Keyspace", true, ""),
                    create("Keysizes", true, ""),
                    create("Streams", false, ""),
                    create("Debug", false, ""),
                    create("JVM", false, ""));

    /** {@code fieldNames} are separated by spaces and line breaks. */
    private static InfoSection create(String title, boolean byDefault, String fieldNames) {
        // Callers pass literals, which an interned name matches without comparing characters.
        List<String> fieldOrder =
                Stream.of(fieldNames.replace('\n', ' ').split(" ", -1))
                        .filter(field -> !field.isEmpty())
                        .map(String::intern)
                        .toList();
        Map<String, Integer> fieldIndexes = new HashMap<>();
        fieldOrder.forEach(field -> fieldIndexes.put(field, fieldIndexes.size()));
        return new InfoSection(
                title.toLowerCase(Locale.ROOT),
                title,
                byDefault,
                fieldOrder,
                Collections.unmodifiableMap(fieldIndexes));
    }

    /** The named sections: those that the table knows in its order, then the others. */
    static List<InfoSection> sortSections(Set<String> names) {
        var unknown = new LinkedHashSet<>(names);
        List<InfoSection> sections = new ArrayList<>();
        for (InfoSection section : KNOWN_SECTIONS) {
            if (unknown.remove(section.name())) {
                sections.add(section);
            }
        }
        for (String name : unknown) {
            sections.add(
                    create(Character.toUpperCase(name.charAt(0)) + name.substring(1), true, ""));
        }
        return sections;
    }

    /** Whether {@code all} and {@code everything} include it. */
    boolean isInAll() {
        return !title.equals("Debug");
    }
}
