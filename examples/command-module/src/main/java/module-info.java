module org.example.commands {
    requires dev.aerie.redis.api;

    provides dev.aerie.redis.api.CommandModule with
            org.example.commands.ExampleModule;
}
