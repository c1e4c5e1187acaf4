;; Drives ketwarp from Clojure through JNA: a variational loop on a QClojure circuit, a molecule, and complex linear algebra.
;; With Debian's clojure, libjna-java and libdata-json-clojure, and libketwarp.so where the loader finds it:
;;
;;   clojure -cp /usr/share/java/jna.jar:/usr/share/java/data.json.jar variational_loop.clj
(ns variational-loop
  (:require [clojure.data.json :as json]
            [clojure.java.io :as io])
  (:import (com.sun.jna Library Memory NativeLibrary)
           (com.sun.jna.ptr PointerByReference)))

;;; The binding

(def library (NativeLibrary/getInstance "ketwarp" {Library/OPTION_STRING_ENCODING "UTF-8"}))

(defn kw
  "Calls kw_NAME, and throws its message unless it succeeds. JNA passes a Long as int64_t and an Integer as int32_t."
  [name & arguments]
  (let [status (.invokeInt (.getFunction library (str "kw_" name)) (object-array arguments))]
    (when-not (zero? status)
      (throw (ex-info (.invokeString (.getFunction library "kw_last_error") (object-array 0) false)
                      {:status status})))))

(defn handles
  "The last n results of a call, which are new handles."
  [n name & arguments]
  (let [results (repeatedly n #(PointerByReference.))]
    (apply kw name (concat arguments results))
    (mapv #(.getValue %) results)))

(defn handle [name & arguments]
  (first (apply handles 1 name arguments)))

(defn number [name & arguments]
  (let [result (double-array 1)]
    (apply kw name (concat arguments [result]))
    (first result)))

(defmacro with-scope
  "Releases every handle that the body makes, without waiting for the garbage collector."
  [& body]
  `(let [scope# (handle "scope_open")]
     (try ~@body (finally (kw "scope_close" scope#)))))

(def cpu (Integer/valueOf -1))
(def complex128 (Integer/valueOf 0))
(def thin (Integer/valueOf 0))

(defn ->array
  "Rows of [real imaginary] pairs, as a matrix of ketwarp's."
  [rows]
  (let [array (handle "array_zeros" (long-array [(count rows) (count (first rows))]) 2 complex128 cpu)
        numbers (double-array (flatten rows))]
    (kw "array_copy_from_host" array numbers (* 8 (count numbers)))
    array))

(defn ->doubles
  "The n doubles of an array, in row-major order."
  [array n]
  (let [numbers (double-array n)]
    (kw "array_copy_to_host" array numbers (* 8 n))
    (vec numbers)))

(defn check [what found expected]
  (println what found)
  (when-not (and (= (count found) (count expected))
                 (every? #(< (abs %) 1e-8) (map - found expected)))
    (throw (ex-info (str what " should be " (vec expected)) {}))))

;;; A variational loop

(def circuit
  "In QClojure's form. Its qubit 0 is the leftmost letter of a Pauli string."
  {:num-qubits 3
   :format-version "1.0"
   :operations [{:operation-type :ry :operation-params {:target 0 :angle 0.1}}
                {:operation-type :cnot :operation-params {:control 0 :target 1}}
                {:operation-type :ry :operation-params {:target 2 :angle 0.2}}
                {:operation-type :rz :operation-params {:target 2 :angle 0.3}}]})

(def hamiltonian
  "Its lowest eigenvalue is -sqrt(3^2 + 4^2) - sqrt(1^2 + 2^2 + 2^2) = -8."
  [{:coefficient 3 :pauli-string "ZII"} {:coefficient 4 :pauli-string "XXI"}
   {:coefficient 1 :pauli-string "IIX"} {:coefficient 2 :pauli-string "IIY"} {:coefficient 2 :pauli-string "IIZ"}])

(def angle [:operation-params :angle])

(defn with-named-angles
  "Makes each angle a parameter, so that the circuit is sent and planned only once."
  [circuit]
  (update circuit :operations
          (partial map-indexed (fn [k operation]
                                 (cond-> operation (get-in operation angle) (assoc-in angle (str "t" k)))))))

(defn descend [objective angles]
  (let [gradient (double-array (count angles))]
    (kw "objective_gradient" objective (double-array angles) (long (count angles)) (double-array 1) gradient)
    (mapv #(- %1 (* 0.1 %2)) angles gradient)))

(with-scope
  (let [ansatz (handle "circuit_parse" (json/write-str (with-named-angles circuit)) nil)
        observable (handle "observable_parse" (json/write-str (map (juxt :pauli-string :coefficient) hamiltonian)))
        objective (handle "objective_create" ansatz observable nil "evaluations=300")
        start (keep #(get-in % angle) (:operations circuit))
        best (nth (iterate (partial descend objective) start) 300)
        state (handle "state_simulate" ansatz (double-array best) (long (count best)) nil)]
    (check "ground energy" [(number "state_expectation" state observable)] [-8])))

;;; A molecule's ground state

(with-scope
  (let [molecule (handle "observable_read" (str (io/file (.getParent (.getAbsoluteFile (io/file *file*))) "../h2.fcidump")))
        found (handle "vqe" molecule nil nil nil nil 0 "ansatz=uccsd")
        lowest (number "result_number" (handle "exact" molecule nil) "energy")]
    (check "H2 by UCCSD, and in the state that it found"
           [(number "result_number" found "energy") (number "state_expectation" (handle "result_state" found 0) molecule)]
           [lowest lowest])))

;;; Complex arrays

(with-scope
  (let [a (->array [[[1 0] [0 1]]
                    [[0 1] [2 0]]])
        ;; The adjoint goes with the inner scope; the product is moved out of it.
        product (with-scope
                  (doto (handle "matmul" a (handle "adjoint" a))
                    (->> (kw "scope_move_out"))))
        [values _vectors] (handles 2 "eigh" product)
        [u s vh] (handles 3 "svd" a thin)
        diagonal (handle "array_zeros" (long-array [2 2]) 2 complex128 cpu)]
    (check "A A^H" (->doubles product 8) [2 0, 0 1, 0 -1, 5 0])
    (check "its eigenvalues" (->doubles values 2) (for [sign [- +]] (/ (sign 7 (Math/sqrt 13)) 2)))
    (kw "array_assign" (handle "array_diagonal" diagonal) s)
    (check "U S V^H" (->doubles (handle "matmul" (handle "matmul" u diagonal) vh) 8) [1 0, 0 1, 0 1, 2 0])))

;; Memory outside the Java heap stays in place, so it can be wrapped without a copy.
(with-open [memory (doto (Memory. 32) (.write 0 (double-array [1 2 3 4]) 0 4))]
  (with-scope
    (kw "scale_in_place" (handle "array_wrap" memory (long-array [2]) nil 1 complex128 cpu) 0.0 1.0))
  (check "i times a wrapped vector" (vec (.getDoubleArray memory 0 4)) [-2 1 -4 3]))

;; A mistake is a status and a message, never a crash of the JVM.
(let [released (with-scope (->array [[[1 0]]]))
      failure (try (number "norm" released) (catch clojure.lang.ExceptionInfo error error))]
  (println "a released handle:" (ex-message failure))
  (check "its status" [(:status (ex-data failure))] [1]))
