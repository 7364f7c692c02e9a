package dev.aerie.redis.admin.introspection;

import java.util.Arrays;
import java.util.SplittableRandom;

/** LOLWUT's picture: a ridge drawn by a random walk, and an eagle over its highest peak. */
final class Lolwut {
    private static final int COLUMNS = 72;
    private static final int ROWS = 14;
    private static final int SKY_ROWS = 2;
    private static final String EAGLE = "~v~";

    private Lolwut() {}

    static String draw(long seed) {
        var random = new SplittableRandom(seed);
        char[][] canvas = new char[ROWS][COLUMNS];
        for (char[] line : canvas) {
            Arrays.fill(line, ' ');
        }
        int row = ROWS - 1;
        boolean rising = true;
        int peakRow = row;
        int peakColumn = 0;
        for (int column = 0; column < COLUMNS; column++) {
            canvas[row][column] = rising ? '/' : '\\';
            if (row < peakRow) {
                peakRow = row;
                peakColumn = column;
            }
            if (row == (rising ? SKY_ROWS : ROWS - 1) || random.nextInt(5) == 0) {
                rising = !rising;
            } else {
                row += rising ? -1 : 1;
            }
        }
        int eagleColumn = Math.clamp(peakColumn - 1L, 0, COLUMNS - EAGLE.length());
        EAGLE.getChars(0, EAGLE.length(), canvas[peakRow - SKY_ROWS], eagleColumn);
        var picture = new StringBuilder();
        for (int i = peakRow - SKY_ROWS; i < ROWS; i++) {
            picture.append(new String(canvas[i]).stripTrailing()).append('\n');
        }
        return picture.toString();
    }
}
