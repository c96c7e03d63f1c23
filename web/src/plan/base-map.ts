import TileLayer from "ol/layer/Tile.js";
import { addCoordinateTransforms, fromLonLat, Projection, toLonLat, transformExtent } from "ol/proj.js";
import XYZ from "ol/source/XYZ.js";
import TileGrid from "ol/tilegrid/TileGrid.js";
import { createXYZ } from "ol/tilegrid.js";
import { apiUrl } from "../api/http";
import type { BaseMap } from "../api/types";
import type { TangentPlane } from "./tangent-plane";

/** How far from the origin the map is drawn. Toward the Earth's rim the plane is too distorted to be of use. */
const REACH = 4_194_304;

let projections = 0;

/** The scene frame as OpenLayers knows it. Its transforms are global, so each gets a code of its own. */
export function sceneProjection(plane: TangentPlane | undefined): Projection {
  const projection = new Projection({
    code: `hotwash:${projections++}`,
    units: "m",
    extent: [-REACH, -REACH, REACH, REACH],
    getPointResolution: (resolution) => resolution,
  });
  if (plane) {
    const toScene = ([lon = 0, lat = 0]: number[]) => plane.toScene(lon, lat);
    const fromScene = ([x = 0, y = 0]: number[]) => plane.toLonLat(x, y);
    addCoordinateTransforms("EPSG:4326", projection, toScene, fromScene);
    addCoordinateTransforms(
      "EPSG:3857",
      projection,
      (point) => toScene(toLonLat(point)),
      (point) => fromLonLat(fromScene(point)),
    );
  }
  return projection;
}

/** The user's MBTiles, which OpenLayers warps from Web Mercator onto the scene frame. */
export function baseMapLayer(map: BaseMap): TileLayer<XYZ> {
  const world = createXYZ({ maxZoom: map.max_zoom });
  const tileGrid = new TileGrid({
    origin: world.getOrigin(0),
    resolutions: world.getResolutions(),
    minZoom: map.min_zoom,
    extent: transformExtent(map.bounds ?? [-180, -85.06, 180, 85.06], "EPSG:4326", "EPSG:3857"),
  });
  return new TileLayer({
    // Dimmed, so that the symbols stand out from a map made for paper.
    opacity: 0.62,
    source: new XYZ({ url: apiUrl("/tiles/{z}/{x}/{y}"), tileGrid, wrapX: false, transition: 0 }),
  });
}
