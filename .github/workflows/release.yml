# Push a tag v1.x.y to release. The repository variable REGISTRY names the container registry
# that takes this workflow's token; after the first release, make the image public there.
name: release

on:
  push:
    tags: ["v1.[0-9]+.[0-9]+"]

permissions: {}

concurrency:
  group: release

jobs:
  test:
    name: test
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: make test lint

  publish:
    name: publish
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write # moves v1
      packages: write # pushes the image
    env:
      REGISTRY: ${{ vars.REGISTRY }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false

      - name: Build the image, and check its version
        run: |
          image="${REGISTRY:?set the repository variable REGISTRY}/${GITHUB_REPOSITORY,,}"
          docker build --tag "$image:$GITHUB_REF_NAME" --tag "$image:v1" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          version=$(docker run --rm "$image:v1" --version)
          if [[ "v${version##* }" != "$GITHUB_REF_NAME" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but the package says: $version"
            exit 1
          fi

      # v1 is the release plus one commit, in which the Action pulls the image and builds nothing.
      - name: Publish the image, and move v1
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          image="$REGISTRY/${GITHUB_REPOSITORY,,}"
          docker login "$REGISTRY" --username "$GITHUB_ACTOR" --password-stdin <<< "$GH_TOKEN"
          docker push --all-tags "$image"
          digest=$(docker inspect --format '{{index .RepoDigests 0}}' "$image:v1")
          sed -i "s|^  image: Dockerfile$|  image: docker://$digest|" action.yml
          git -c user.name=release -c user.email=release@example.invalid \
            commit --message "Pin the image of $GITHUB_REF_NAME" action.yml
          gh auth setup-git
          git push --force origin HEAD:refs/tags/v1
