"""Real terrain from an elevation GeoTIFF and orthophotos, in any projection."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import rasterio
from rasterio.errors import RasterioError
from rasterio.transform import from_bounds
from rasterio.vrt import WarpedVRT
from rasterio.warp import Resampling, transform_bounds

from waylight.arrays import Array
from waylight.errors import InputError
from waylight.places import Place
from waylight_sim.land.landscape import Landscape

MAX_CELLS = 4000  # a side; finer maps are averaged down
MAX_SIDE_M = 200_000.0
MIN_COVER = 0.2


def read_landscape(elevation: Path, photos: list[Path]) -> Landscape:
    """The elevation model's whole area, about its centre. Ground that no photo shows gets their mean colour."""
    with _opened(elevation) as model:
        west, south, east, north = transform_bounds(model.crs, "EPSG:4326", *model.bounds)
        origin = Place((north + south) / 2, (east + west) / 2)
        half_m = np.abs(Place(north, east).offset_from(origin.lat, origin.lon))
        if half_m.max() > MAX_SIDE_M / 2:
            raise InputError(f"{elevation} is over {MAX_SIDE_M / 1000:.0f} km across. Crop it to the route.")
        heights = _warped(model, origin, half_m, _cell_m(model, origin), [1])[0].astype(np.float32)
    if heights.count() < MIN_COVER * heights.size:
        raise InputError(f"{elevation} holds almost no heights.")
    cell_m = np.inf
    for path in photos:
        with _opened(path) as photo:
            if photo.count < 3 or photo.dtypes[0] != "uint8":
                raise InputError(f"{path} is not an 8-bit red, green and blue picture. Export it as one.")
            cell_m = min(cell_m, _cell_m(photo, origin))
    mosaic = None
    for path in photos:
        with _opened(path) as photo:
            tile = _warped(photo, origin, half_m, cell_m, [3, 2, 1])
        mosaic = tile if mosaic is None else np.ma.where(np.ma.getmaskarray(mosaic), tile, mosaic)
    if mosaic is None or mosaic.count() < MIN_COVER * mosaic.size:
        raise InputError(f"The photos cover under {MIN_COVER:.0%} of {elevation}. Crop it to them, or add photos.")
    colours = np.dstack([band.filled(round(band.mean())) for band in mosaic]).astype(np.uint8)
    return Landscape(origin, (2 * float(half_m[0]), 2 * float(half_m[1])), _filled(heights), colours)


def _opened(path: Path) -> Any:
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    try:
        raster = rasterio.open(path, driver="GTiff")
    except RasterioError:
        raise InputError(f"{path} is not a GeoTIFF.") from None
    if raster.crs is None:
        raise InputError(f"{path} does not say where it is. Export it with its coordinate system.")
    return raster


def _local(origin: Place) -> str:
    return f"+proj=aeqd +lat_0={origin.lat} +lon_0={origin.lon} +datum=WGS84"


def _cell_m(raster: Any, origin: Place) -> float:
    _, south, _, north = transform_bounds(raster.crs, _local(origin), *raster.bounds)
    return float((north - south) / raster.height)


def _warped(raster: Any, origin: Place, half_m: Array, cell_m: float, bands: list[int]) -> Any:
    rows, columns = np.ceil(2 * half_m / max(cell_m, 2 * half_m.max() / MAX_CELLS)).astype(int).tolist()
    transform = from_bounds(-half_m[1], -half_m[0], half_m[1], half_m[0], columns, rows)
    grid = {"crs": _local(origin), "transform": transform, "width": columns, "height": rows}
    alpha = raster.nodata is None and raster.count in (1, 3)  # so that the ground outside it is masked too
    try:
        with WarpedVRT(raster, resampling=Resampling.bilinear, add_alpha=alpha, **grid) as local:
            data = local.read(bands, masked=True)
            return np.ma.masked_where(~np.isfinite(data.data) | (local.read(local.count) == 0) & alpha, data)
    except RasterioError:
        raise InputError(f"{raster.name} is damaged. Copy it again.") from None


def _filled(heights: Any) -> Array:
    """Holes take the nearest known height."""
    holes = np.ma.getmaskarray(heights)
    nearest: Array = cv2.distanceTransformWithLabels(
        holes.astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )[1]
    filled: Array = heights.data[~holes][nearest - 1]
    return filled
