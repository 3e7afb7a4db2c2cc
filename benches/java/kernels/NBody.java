// Exercises double arithmetic, square roots and field access: a small gravitating cluster.
public class NBody {
    private static final double STEP = 0.001;
    private static final double SOFTENING = 0.05;

    static final class Body {
        double x, y, z, vx, vy, vz, mass;

        Body(Rng rng) {
            x = rng.nextDouble() * 10 - 5;
            y = rng.nextDouble() * 10 - 5;
            z = rng.nextDouble() * 2 - 1;
            vx = -y * 0.2;
            vy = x * 0.2;
            mass = 0.5 + rng.nextDouble();
        }

        void move() {
            x += vx * STEP;
            y += vy * STEP;
            z += vz * STEP;
        }

        double kineticEnergy() {
            return 0.5 * mass * (vx * vx + vy * vy + vz * vz);
        }
    }

    static void attract(Body a, Body b) {
        double dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z;
        double squared = dx * dx + dy * dy + dz * dz + SOFTENING;
        double pull = STEP / (squared * Math.sqrt(squared));
        a.vx += dx * b.mass * pull;
        a.vy += dy * b.mass * pull;
        a.vz += dz * b.mass * pull;
        b.vx -= dx * a.mass * pull;
        b.vy -= dy * a.mass * pull;
        b.vz -= dz * a.mass * pull;
    }

    static void advance(Body[] bodies) {
        for (int i = 0; i < bodies.length; i++) {
            for (int j = i + 1; j < bodies.length; j++) {
                attract(bodies[i], bodies[j]);
            }
        }
        for (Body body : bodies) {
            body.move();
        }
    }

    public static void main(String[] args) {
        int steps = args.length > 0 ? Integer.parseInt(args[0]) : 150_000;
        Rng rng = new Rng(1);
        Body[] bodies = new Body[24];
        for (int i = 0; i < bodies.length; i++) {
            bodies[i] = new Body(rng);
        }
        for (int step = 0; step < steps; step++) {
            advance(bodies);
        }
        double energy = 0;
        for (Body body : bodies) {
            energy += body.kineticEnergy();
        }
        System.out.println("kinetic energy " + Math.round(energy * 1e9));
    }
}
