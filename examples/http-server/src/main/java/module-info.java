module org.example.http {
    requires dev.aerie.ae.net;
}
