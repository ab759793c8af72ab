// The modified rotation H that zeroes the second element of (sqrt(d1) x1, sqrt(d2) y1), by Lawson,
// Hanson, Kincaid and Krogh. map/rotm.h describes the list.

#define GAMMA REAL(4096.0)

// Brings a weight between 1 / GAMMA^2 and GAMMA^2, and returns the factor for its row of H.
FUNCTION real rescale(real* d) {
    real factor = 1;
    while (*d != 0 && isfinite(*d) && (fabs(*d) <= 1 / (GAMMA * GAMMA) || fabs(*d) >= GAMMA * GAMMA)) {
        real step = fabs(*d) < 1 ? 1 / GAMMA : GAMMA;
        *d /= step * step;
        factor *= step;
    }
    return factor;
}

KERNEL rotmg(ROTMG_PARAMETERS) {
    BIND(d1);
    BIND(d2);
    BIND(x1);
    BIND(list);
    BIND_COEFFICIENT(y1);
    if (local_id() > 0) return;
    real p1 = *d1 * *x1, p2 = *d2 * y1, q1 = p1 * *x1, q2 = p2 * y1;
    if (*d1 >= 0 && p2 == 0) {
        list[0] = -2;
        return;
    }

    real flag = -1, h11 = 0, h21 = 0, h12 = 0, h22 = 0, first = 0, second = 0, x = 0;
    if (*d1 >= 0 && fabs(q1) > fabs(q2)) {
        real u = 1 + p2 / p1 * (y1 / *x1);
        if (u > 0)
            flag = 0, h11 = h22 = 1, h21 = -y1 / *x1, h12 = p2 / p1, first = *d1 / u, second = *d2 / u, x = *x1 * u;
    } else if (!(*d1 < 0 || q2 < 0)) {
        real u = 1 + p1 / p2 * (*x1 / y1);
        flag = 1, h11 = p1 / p2, h21 = -1, h12 = 1, h22 = *x1 / y1, first = *d2 / u, second = *d1 / u, x = y1 * u;
    }
    real upper = rescale(&first), lower = rescale(&second);
    if (upper != 1 || lower != 1) flag = -1;
    *d1 = first;
    *d2 = second;
    *x1 = x * upper;
    list[0] = flag;
    if (flag != 0) list[stride] = h11 * upper, list[4 * stride] = h22 * lower;
    if (flag != 1) list[2 * stride] = h21 * lower, list[3 * stride] = h12 * upper;
}
