module org.example.proxy {
    requires dev.aerie.ae.tls;
}
