import {
  BoxGeometry,
  Color,
  Float32BufferAttribute,
  InstancedMesh,
  MeshLambertMaterial,
  Object3D,
  type Vector3,
} from "three";
import type { Point, Wall } from "../api/types";

export const WALL_THICKNESS = 0.12;
/** What is left standing of a wall that is cut away. */
const STUB = 0.18;
/** The wedge that is kept clear: its half-width at the subject, and how much it widens toward the camera. */
const CLEAR_AT_SUBJECT = 0.6;
const CLEAR_SPREAD = 0.9;
/** The foreground begins this many metres nearer than the subject. */
const FOREGROUND = 0.5;

/** One straight piece of wall: its start, unit direction, length and height. */
export interface Panel {
  x: number;
  y: number;
  z: number;
  ux: number;
  uy: number;
  length: number;
  height: number;
}

export function panelsOf(walls: readonly Wall[]): Panel[] {
  return walls.flatMap(({ points, height_m: height }) =>
    points.slice(1).flatMap(([x1, y1, z1], i) => {
      const [x, y, z] = points[i] as Point;
      const length = Math.hypot(x1 - x, y1 - y);
      return length > 0
        ? [{ x, y, z: Math.min(z, z1), ux: (x1 - x) / length, uy: (y1 - y) / length, length, height }]
        : [];
    }),
  );
}

/** Where a place is from a panel's start: along it, and across it to the left. */
export function offsetFrom({ x, y, ux, uy }: Panel, place: { x: number; y: number }) {
  return { along: (place.x - x) * ux + (place.y - y) * uy, across: (place.y - y) * ux - (place.x - x) * uy };
}

/** Whether a panel stands between the camera and its subject, or in the foreground of a view from the side. */
export function hides(panel: Panel, camera: Vector3, subject: Vector3): boolean {
  const back = camera.clone().sub(subject);
  const level = Math.hypot(back.x, back.y);
  const nearer = (along: number) =>
    ((panel.x + panel.ux * along - subject.x) * back.x + (panel.y + panel.uy * along - subject.y) * back.y) /
    level;
  const wholly = Math.min(nearer(0), nearer(panel.length)) > -FOREGROUND;
  if (level > back.z && wholly && nearer(panel.length / 2) > FOREGROUND) return true;

  const [from, to] = [offsetFrom(panel, subject), offsetFrom(panel, camera)];
  if (from.across * to.across >= 0) return false;
  const share = from.across / (from.across - to.across);
  if (subject.z + (camera.z - subject.z) * share > panel.z + panel.height + 1.5) return false;
  const along = from.along + (to.along - from.along) * share;
  const margin = CLEAR_AT_SUBJECT + CLEAR_SPREAD * Math.abs(from.across);
  return along > -margin && along < panel.length + margin;
}

/** A unit box on its foot, darker toward the floor and bright on top, which tells one wall from the next. */
function shadedBox(): BoxGeometry {
  const box = new BoxGeometry().translate(0.5, 0, 0.5);
  const [places, normals] = [box.getAttribute("position"), box.getAttribute("normal")];
  const colors = Array.from({ length: places.count }, (_, i) => {
    const face = places.getZ(i) > 0.5 ? "#c3cfe0" : "#7f8ea6";
    return new Color(normals.getZ(i) > 0.5 ? "#eef3fa" : face).toArray();
  });
  return box.setAttribute("color", new Float32BufferAttribute(colors.flat(), 3));
}

/** The profile's walls. Those that would hide a followed entity are cut down, as in a doll's house. */
export class Walls {
  readonly mesh: InstancedMesh<BoxGeometry, MeshLambertMaterial>;
  private readonly cut: (boolean | undefined)[] = [];

  constructor(readonly panels: readonly Panel[]) {
    this.mesh = new InstancedMesh(
      shadedBox(),
      new MeshLambertMaterial({ vertexColors: true }),
      panels.length,
    );
    this.cutAway();
    this.mesh.computeBoundingSphere();
  }

  /** Cuts down the panels that a test picks, and raises the others. */
  cutAway(picks?: (panel: Panel) => boolean): void {
    const pose = new Object3D();
    this.panels.forEach((panel, i) => {
      const cut = picks?.(panel) ?? false;
      if (cut === this.cut[i]) return;
      this.cut[i] = cut;
      // Each runs on into its neighbour, so that corners are closed.
      const overlap = WALL_THICKNESS * 0.45;
      pose.position.set(panel.x - panel.ux * overlap, panel.y - panel.uy * overlap, panel.z);
      pose.rotation.z = Math.atan2(panel.uy, panel.ux);
      pose.scale.set(
        panel.length + 2 * overlap,
        WALL_THICKNESS,
        cut ? Math.min(STUB, panel.height) : panel.height,
      );
      pose.updateMatrix();
      this.mesh.setMatrixAt(i, pose.matrix);
      this.mesh.instanceMatrix.needsUpdate = true;
    });
  }

  dispose(): void {
    this.mesh.geometry.dispose();
    this.mesh.material.dispose();
    this.mesh.dispose();
  }
}
