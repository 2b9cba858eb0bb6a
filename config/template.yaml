# An isogloss experiment. Run it from this folder with: isogloss run

name: mine # results go to results/mine/

# italy, switzerland, germany-austria, bcms, or a boundary file (GeoJSON, shapefile, GeoPackage)
area: italy
# region_column: name # the boundary's column of region names, if there is a choice

# Posts have a `text` column, and `region` or `latitude` and `longitude`. Each entry is a path, a URL or a list.
data:
  train: posts.csv
  # dev: dev.csv # without it, a tenth of train serves
  # test: test.csv

metric: mean_km # or median_km

# Others include logreg, knn, multitask, geobert and stack. The last three train a transformer.
run: [most_frequent, centroid, atlas]
