package dev.aerie.redis.commands.geo;

import static dev.aerie.redis.testkit.Client.list;

import dev.aerie.redis.testkit.ServerTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GeoTest extends ServerTest {
    @BeforeEach
    void addCities() {
        client.send("GEOADD g 2.3522 48.8566 Paris -0.1276 51.5072 London 13.405 52.52 Berlin")
                .expect(3);
    }

    @Test
    void locationsAreSortedSetMembers() {
        client.send("GEOHASH g Paris none").expectArray("u09tvw0f640", null);
        client.send("GEODIST g Paris London km").expect("343.6268");
        client.send("GEODIST g Paris none").expectNull();
        client.send("GEOPOS g none").expectRaw("*1\r\n*-1\r\n");
        client.send("GEOADD g XX CH 1 1 Paris 2 2 Rome").expect(1);
        client.send("ZCARD g").expect(3);
    }

    @Test
    void oneInvalidCoordinateRejectsTheCommand() {
        client.send("GEOADD other 1 1 fine 0 86 polar")
                .expectError("ERR invalid longitude,latitude pair 0.000000,86.000000");
        client.send("EXISTS other").expect(0);
    }

    @Test
    void searchesCoverCirclesAndBoxes() {
        client.send("GEOSEARCH g FROMMEMBER Paris BYRADIUS 400 km DESC")
                .expectArray("London", "Paris");
        client.send("GEOSEARCH g FROMLONLAT 6 52 BYBOX 1500 200 km ASC")
                .expectArray("London", "Berlin");
        client.send("GEORADIUS g 13 52 2000 km COUNT 1").expectArray("Berlin");
        client.send("GEORADIUSBYMEMBER_RO g Paris 0 m WITHDIST")
                .expectArray(list("Paris", "0.0000"));
        client.send("GEOSEARCH g FROMMEMBER none BYRADIUS 1 m")
                .expectError("ERR could not decode requested zset member");
    }

    @Test
    void searchCrossesTheAntimeridian() {
        client.run("GEOADD g 179.999 0 west -179.998 0 east");
        client.send("GEOSEARCH g FROMLONLAT 179.9999 0 BYRADIUS 1 km ASC")
                .expectArray("west", "east");
    }

    @Test
    void polygonSearchCoversVerticesThatAreFarFromTheCentroid() {
        client.run("GEOADD wide 0 0 center 169 0 east -169 0 west");
        client.send("GEOSEARCH wide BYPOLYGON 4 -170 -1 170 -1 170 1 -170 1")
                .expectUnordered("center", "east", "west");
    }

    @Test
    void geosearchstoreMayOverwriteItsSource() {
        client.send("GEOSEARCHSTORE g g FROMMEMBER Berlin BYRADIUS 900 km STOREDIST").expect(2);
        client.send("ZRANGE g 0 -1").expectArray("Berlin", "Paris");
        client.send("GEORADIUS none 0 0 1 m STORE g").expect(0);
        client.send("EXISTS g").expect(0);
    }
}
