import { Group, Layers, Mesh, MeshStandardMaterial, PointLight, Texture } from "three";
import { expect, it } from "vitest";
import { plainlyLit } from "./models";

it("keeps a model's colours but not its metal or its lamps", () => {
  const map = new Texture();
  const [hull, lamp] = [
    new Mesh(undefined, new MeshStandardMaterial({ map, metalness: 1, opacity: 0.5 })),
    new PointLight(),
  ];
  plainlyLit(new Group().add(hull, lamp));
  expect(hull.material).toMatchObject({ type: "MeshLambertMaterial", map, opacity: 0.5 });
  expect(lamp.layers.test(new Layers())).toBe(false);
});
