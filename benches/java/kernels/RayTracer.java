// Exercises short-lived small objects: a ray tracer built on immutable vectors.
import java.util.*;

public class RayTracer {
    record Vec(double x, double y, double z) {
        Vec plus(Vec o) { return new Vec(x + o.x, y + o.y, z + o.z); }
        Vec minus(Vec o) { return new Vec(x - o.x, y - o.y, z - o.z); }
        Vec times(double k) { return new Vec(x * k, y * k, z * k); }
        double dot(Vec o) { return x * o.x + y * o.y + z * o.z; }
        Vec unit() { return times(1 / Math.sqrt(dot(this))); }
    }

    record Ray(Vec origin, Vec direction) {
        Vec at(double distance) { return origin.plus(direction.times(distance)); }
    }

    record Hit(double distance, Vec normal, Vec colour) {}

    interface Shape {
        /** The nearest hit in front of the ray, or null. */
        Hit intersect(Ray ray);
    }

    record Sphere(Vec centre, double radius, Vec colour) implements Shape {
        public Hit intersect(Ray ray) {
            Vec offset = centre.minus(ray.origin());
            double along = offset.dot(ray.direction());
            double gap = along * along - offset.dot(offset) + radius * radius;
            if (gap < 0) {
                return null;
            }
            double distance = along - Math.sqrt(gap);
            return distance < 1e-6 ? null : new Hit(distance, ray.at(distance).minus(centre).unit(), colour);
        }
    }

    record Floor(double height) implements Shape {
        public Hit intersect(Ray ray) {
            if (ray.direction().y() > -1e-6) {
                return null;
            }
            double distance = (height - ray.origin().y()) / ray.direction().y();
            Vec point = ray.at(distance);
            double shade = ((int) Math.floor(point.x()) + (int) Math.floor(point.z()) & 1) == 0 ? 0.9 : 0.2;
            return new Hit(distance, new Vec(0, 1, 0), new Vec(shade, shade, shade));
        }
    }

    private static final int SIDE = 96;
    private static final Vec TO_SUN = new Vec(-1, 2, -1).unit();
    private final List<Shape> scene = new ArrayList<>();

    Hit nearest(Ray ray) {
        Hit nearest = null;
        for (Shape shape : scene) {
            Hit hit = shape.intersect(ray);
            if (hit != null && (nearest == null || hit.distance() < nearest.distance())) {
                nearest = hit;
            }
        }
        return nearest;
    }

    Vec trace(Ray ray, int bounces) {
        Hit hit = nearest(ray);
        if (hit == null) {
            return new Vec(0.4, 0.6, 0.9).times(1 - 0.5 * ray.direction().y());
        }
        Vec point = ray.at(hit.distance());
        double light = nearest(new Ray(point, TO_SUN)) == null ? Math.max(0, hit.normal().dot(TO_SUN)) : 0;
        Vec colour = hit.colour().times(0.1 + 0.6 * light);
        if (bounces == 0) {
            return colour;
        }
        Vec mirrored = ray.direction().minus(hit.normal().times(2 * ray.direction().dot(hit.normal())));
        return colour.plus(trace(new Ray(point, mirrored), bounces - 1).times(0.3));
    }

    long render(Vec eye) {
        long checksum = 0;
        for (int row = 0; row < SIDE; row++) {
            for (int column = 0; column < SIDE; column++) {
                Vec direction = new Vec((double) column / SIDE - 0.5, 0.3 - (double) row / SIDE, 1).unit();
                Vec pixel = trace(new Ray(eye, direction), 3).times(255);
                checksum = checksum * 31 + ((int) pixel.x() << 16 | (int) pixel.y() << 8 | (int) pixel.z());
            }
        }
        return checksum;
    }

    public static void main(String[] args) {
        int frames = args.length > 0 ? Integer.parseInt(args[0]) : 55;
        Rng rng = new Rng(7);
        RayTracer tracer = new RayTracer();
        tracer.scene.add(new Floor(-1));
        for (int i = 0; i < 12; i++) {
            Vec colour = new Vec(rng.nextDouble(), rng.nextDouble(), rng.nextDouble());
            tracer.scene.add(new Sphere(new Vec(i % 4 * 2 - 3, 0, 5 + i / 4 * 2), 0.5 + 0.4 * rng.nextDouble(), colour));
        }
        long checksum = 0;
        for (int frame = 0; frame < frames; frame++) {
            checksum ^= tracer.render(new Vec(rng.nextDouble() * 2 - 1, 1 + rng.nextDouble(), -1));
        }
        System.out.println("checksum " + checksum);
    }
}
