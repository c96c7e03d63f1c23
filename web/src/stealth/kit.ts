// Building blocks for the built-in shapes. Geometries and materials are made once and shared.

import {
  BoxGeometry,
  type BufferGeometry,
  ConeGeometry,
  CylinderGeometry,
  DataTexture,
  Group,
  LinearFilter,
  LinearMipmapLinearFilter,
  type Material,
  Mesh,
  MeshLambertMaterial,
  type Object3D,
  SphereGeometry,
} from "three";
import type { Point } from "../api/types";

const materials = new Map<string, Material>();

export function matte(color: string): Material {
  let material = materials.get(color);
  if (!material) {
    material = new MeshLambertMaterial({ color });
    materials.set(color, material);
  }
  return material;
}

/** Each fills the unit cube. Round ones lie along the axis in their name. */
export const Solid = {
  box: new BoxGeometry(),
  ball: new SphereGeometry(0.5, 14, 10),
  rodX: new CylinderGeometry(0.5, 0.5, 1, 12).rotateZ(Math.PI / 2),
  rodY: new CylinderGeometry(0.5, 0.5, 1, 12),
  rodZ: new CylinderGeometry(0.5, 0.5, 1, 14).rotateX(Math.PI / 2),
  /** Narrower toward +z, as a limb is. */
  taperZ: new CylinderGeometry(0.39, 0.5, 1, 10).rotateX(Math.PI / 2),
  coneX: new ConeGeometry(0.5, 1, 12).rotateZ(-Math.PI / 2),
  /** A box with sloped sides, narrower toward -z, which is up on a vehicle. */
  slab: new CylinderGeometry(0.56, Math.SQRT1_2, 1, 4)
    .rotateY(Math.PI / 4)
    .rotateX(-Math.PI / 2)
    .toNonIndexed(),
  /** A flat triangle that points along +x. */
  wedge: new CylinderGeometry(2 / 3, 2 / 3, 1, 3)
    .rotateY(Math.PI / 2)
    .rotateX(Math.PI / 2)
    .scale(1, Math.sqrt(3) / 2, 1)
    .toNonIndexed(),
};
Solid.slab.computeVertexNormals();
Solid.wedge.computeVertexNormals();

/** A square texture, given each texel's brightness and opacity by its place from -1 to 1. */
export function pattern(texel: (x: number, y: number) => [brightness: number, opacity: number]): DataTexture {
  const side = 64;
  const data = new Uint8ClampedArray(4 * side * side);
  for (let i = 0; i < side * side; i++) {
    const [brightness, opacity] = texel(
      ((i % side) + 0.5) / (side / 2) - 1,
      (Math.floor(i / side) + 0.5) / (side / 2) - 1,
    );
    data.fill(255 * brightness, 4 * i, 4 * i + 3)[4 * i + 3] = 255 * opacity;
  }
  const texture = new DataTexture(new Uint8Array(data.buffer), side, side);
  return Object.assign(texture, {
    magFilter: LinearFilter,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
    needsUpdate: true,
  });
}

/** A spot that fades to its edge: for fire, smoke, gas, lamps and shadows. */
export const SPOT = pattern((x, y) => [1, Math.max(0, 1 - x * x - y * y) ** 2]);

export function piece(solid: BufferGeometry, material: Material, size: Point, at: Point): Mesh {
  const mesh = new Mesh(solid, material);
  mesh.scale.set(...size);
  mesh.position.set(...at);
  return mesh;
}

/** A named pivot, which a Rig can turn. */
export function pivot(name: string, at: Point, ...children: Object3D[]): Group {
  const group = new Group();
  group.name = name;
  group.position.set(...at);
  for (const child of children) group.add(child);
  return group;
}
