module org.example.echo {
    requires dev.aerie.ae.net;
}
